import {
  type AnyActorRef,
  type AnyMachineSnapshot,
  createActor,
  type InspectionEvent,
  type Observer,
  type StateValue,
} from "xstate";
import { type Finding, REASONS, type ReasonCode } from "../machines/reasons.ts";
import { type ChartSet, rootChart } from "../machines/root.ts";
import { type ChartName, ROUTES } from "../machines/routing.ts";
import type { Facts, Signal } from "../machines/signals.ts";
import type { Bus, ChartEvent } from "./bus.ts";
import type { Source } from "./packets.ts";

export type Inspector = Observer<InspectionEvent> | ((event: InspectionEvent) => void);

/** Charts that answer each other for longer than this are in a loop. */
const MAX_CASCADE = 1000;

export function statePath(value: StateValue): string {
  if (typeof value === "string") return value;
  const [[state, inner]] = Object.entries(value);
  return inner === undefined ? state : `${state}.${statePath(inner)}`;
}

/** Runs the root actor, and carries signals between its children as the routing table says. */
export class Switchboard {
  readonly actors: Readonly<Record<ChartName, AnyActorRef>>;
  private readonly root: AnyActorRef;
  private readonly waiting: ChartEvent[] = [];
  private emitted: Signal[] = [];
  private delivering = false;

  constructor(
    charts: ChartSet,
    private readonly bus: Bus,
    private readonly onCrash: (chart: ChartName, error: unknown) => void,
    inspect?: Inspector,
  ) {
    const root = createActor(rootChart(charts), { id: "reins", inspect }).start();
    this.root = root;
    this.actors = { ...root.getSnapshot().children };
    for (const actor of Object.values(this.actors)) {
      actor.on("*", (signal: Signal) => this.emitted.push(signal));
      // Without a listener, XState would rethrow the error outside any handler.
      actor.subscribe({ error: () => undefined });
    }
    bus.event$.subscribe((event) => this.deliver(() => this.waiting.push(event)));
  }

  /** Publishes a signal: first to the owners' numerics, then to the charts that it is routed to. */
  say(source: Source, signal: Signal): void {
    this.deliver(() => {
      if (signal.type === "card.entered") this.bus.card = signal.card.name;
      if (signal.type === "fault" || signal.type === "notice") this.publishReason(source, signal);
      for (const chart of ROUTES[signal.type]) this.waiting.push({ chart, event: signal });
      this.bus.signal$.next(this.bus.packet(source, { signal }));
    });
  }

  stop(): void {
    this.root.stop();
  }

  private deliver(enqueue: () => void): void {
    const nested = this.delivering;
    this.delivering = true;
    enqueue();
    if (nested) return;
    for (let count = 0; count < this.waiting.length && count < MAX_CASCADE; count++)
      this.step(this.waiting[count]);
    const looping = this.waiting.length > MAX_CASCADE;
    this.waiting.length = 0;
    this.delivering = false;
    if (looping) this.onCrash("fallback", new Error("The charts kept signalling each other."));
  }

  private step({ chart, event }: ChartEvent): void {
    const actor = this.actors[chart];
    const before: AnyMachineSnapshot = actor.getSnapshot();
    if (before.status !== "active") return;
    actor.send(event);
    const after: AnyMachineSnapshot = actor.getSnapshot();
    const { emitted } = this;
    this.emitted = [];
    if (after.status === "error") {
      this.onCrash(chart, after.error);
      return;
    }
    if (after !== before)
      this.publishTransition(chart, before.value, after.value, [event as Signal, ...emitted]);
    for (const signal of emitted) this.say(chart, signal);
  }

  private publishTransition(machine: ChartName, before: StateValue, after: StateValue, said: Signal[]): void {
    const [fromPath, toPath] = [statePath(before), statePath(after)];
    if (fromPath === toPath) return;
    const reasons = new Set<ReasonCode>(
      said.flatMap((signal) => (signal.type === "fault" ? [signal.reason] : [])),
    );
    this.bus.transition$.next(
      this.bus.packet(machine, {
        machine,
        from: fromPath.split(".")[0],
        to: toPath.split(".")[0],
        fromPath,
        toPath,
        event: said[0].type,
        facts: (said[0] as { facts?: Facts }).facts,
        reasons: [...reasons],
      }),
    );
  }

  private publishReason(source: Source, signal: Extract<Signal, { type: "fault" | "notice" }>): void {
    const code = signal.type === "fault" ? signal.reason : signal.finding.code;
    const { response, trigger } = REASONS[code];
    const finding: Finding = signal.finding ?? { code, message: trigger };
    this.bus.reason$.next(
      this.bus.packet(source, {
        ...finding,
        card: this.bus.card,
        response: signal.type === "fault" && response !== "NOTE" ? response : null,
      }),
    );
  }
}
