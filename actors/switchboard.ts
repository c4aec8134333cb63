import { Subject } from "rxjs";
import {
  type AnyActorRef,
  type AnyMachineSnapshot,
  createActor,
  type InspectionEvent,
  type Observer,
  type StateValue,
} from "xstate";
import { Exchange } from "../machines/exchange.ts";
import { type Finding, REASONS, type ReasonCode } from "../machines/reasons.ts";
import { rootChart, type Wiring } from "../machines/root.ts";
import type { ChartName } from "../machines/routing.ts";
import type { Facts, Signal } from "../machines/signals.ts";
import { guardPassed } from "../machines/structure.ts";
import type { Bus, ChartEvent } from "./bus.ts";
import type { Source } from "./packets.ts";

export type Inspector = Observer<InspectionEvent> | ((event: InspectionEvent) => void);

/** What passes through the switchboard, in order: an owner's event, the signals that follow, then quiet. */
export type Traffic =
  | ({ readonly kind: "event" } & ChartEvent)
  | { readonly kind: "signal"; readonly signal: Signal }
  | { readonly kind: "quiet"; readonly looping: boolean };

export function statePath(value: StateValue): string {
  if (typeof value === "string") return value;
  const [[state, inner]] = Object.entries(value);
  return inner === undefined ? state : `${state}.${statePath(inner)}`;
}

/** Runs the root actor, and carries signals between its children as the routing table says. */
export class Switchboard {
  readonly actors: Readonly<Record<ChartName, AnyActorRef>>;
  readonly traffic$ = new Subject<Traffic>();
  /** Charts that a story plays by hand, and that do not hear their owners. */
  scripted: readonly ChartName[] = [];
  private readonly root: AnyActorRef;
  private readonly exchange: Exchange<ChartEvent["event"], Signal, Source>;
  private emitted: Signal[] = [];

  constructor(
    { charts, routes }: Wiring,
    private readonly bus: Bus,
    private readonly onCrash: (chart: ChartName, error: unknown) => void,
    inspect?: Inspector,
  ) {
    this.exchange = new Exchange({
      hearersOf: (signal) => routes[signal.type],
      step: (chart, event) => this.step(chart, event),
      announce: (source, signal) => this.announce(source, signal),
      settle: (looping) => this.settle(looping),
    });
    const root = createActor(rootChart(charts), { id: "reins", inspect }).start();
    this.root = root;
    this.actors = { ...root.getSnapshot().children };
    for (const actor of Object.values(this.actors)) {
      actor.on("*", (signal: Signal) => this.emitted.push(signal));
      // Without a listener, XState would rethrow the error outside any handler.
      actor.subscribe({ error: () => undefined });
    }
    bus.event$.subscribe((event) => this.scripted.includes(event.chart) || this.send(event));
  }

  send({ chart, event }: ChartEvent): void {
    if (!this.exchange.busy) this.traffic$.next({ kind: "event", chart, event });
    this.exchange.send(chart, event);
  }

  /** Publishes a signal: first to the owners' numerics, then to the charts that it is routed to. */
  say(source: Source, signal: Signal): void {
    this.exchange.say(source, signal);
  }

  stop(): void {
    this.root.stop();
  }

  private announce(source: Source, signal: Signal): void {
    if (signal.type === "card.entered") this.bus.card = signal.card.name;
    if (signal.type === "fault" || signal.type === "notice") this.publishReason(source, signal);
    this.traffic$.next({ kind: "signal", signal });
    this.bus.signal$.next(this.bus.packet(source, { signal }));
  }

  private settle(looping: boolean): void {
    this.traffic$.next({ kind: "quiet", looping });
    if (looping) this.onCrash("fallback", new Error("The charts kept signalling each other."));
  }

  private step(chart: ChartName, event: ChartEvent["event"]): Signal[] {
    const actor = this.actors[chart];
    const before: AnyMachineSnapshot = actor.getSnapshot();
    if (before.status !== "active") return [];
    actor.send(event);
    const after: AnyMachineSnapshot = actor.getSnapshot();
    const { emitted } = this;
    this.emitted = [];
    if (after.status === "error") {
      this.onCrash(chart, after.error);
      return [];
    }
    if (after !== before) this.publishTransition(chart, before, after.value, [event as Signal, ...emitted]);
    return emitted;
  }

  private publishTransition(
    machine: ChartName,
    before: AnyMachineSnapshot,
    after: StateValue,
    said: Signal[],
  ): void {
    const [fromPath, toPath] = [statePath(before.value), statePath(after)];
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
        guard: guardPassed(before, said[0]),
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
