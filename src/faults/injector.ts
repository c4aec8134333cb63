import type { Cell } from "../../actors/cell/cell.ts";
import type { Input } from "../../actors/inputs.ts";
import type { CommandPacket, Reading, TransitionPacket } from "../../actors/packets.ts";
import type { Robot } from "../../actors/ports.ts";
import type { Owner } from "../../machines/reasons.ts";
import { RESOURCES, type Resource } from "../../machines/signals.ts";
import { InputError } from "../errors.ts";
import { writersAround } from "../runtime/driver.ts";
import type { Inbox } from "../runtime/inbox.ts";
import { ActiveFaults } from "./active.ts";
import { LinkFaults } from "./link-faults.ts";
import { ReplyFaults } from "./reply-faults.ts";
import { canActOn, entersState, type Fault, isOfLink } from "./spec.ts";
import { WrenchFaults } from "./wrench-faults.ts";

/** A robot whose world can be disturbed, such as the built-in simulator. */
type Disturbable = Robot & { [Name in Disturbance]?: () => void };
type Disturbance = "push" | "tug" | "stick" | "drop" | "hide" | "addLookAlike";

const DISTURBANCES: Partial<Record<Fault["kind"], Disturbance>> = {
  diverge: "push",
  saturation: "tug",
  "object-stuck": "stick",
  "object-dropped": "drop",
  "object-hidden": "hide",
  "look-alike": "addLookAlike",
};

const dueMsOf = ({ when }: Fault): number => (typeof when === "number" ? 1000 * when : Infinity);

/** Plays faults on the inputs and on the simulated world. What it does is recorded like any input. */
export class FaultInjector {
  readonly replies: ReplyFaults;
  /** The driver, as the faults make it behave. */
  readonly robot: Robot;
  private readonly active = new ActiveFaults();
  private readonly wrench: WrenchFaults;
  private readonly pointless: readonly Fault[];
  private waiting: readonly Fault[];
  /** Spares each tick a search of a long list. */
  private nextDueMs = 0;
  private handbackAtMs = -Infinity;
  private frozenState: Reading | null = null;
  /** Empty unless a fault is to act on them. */
  private readonly links: readonly LinkFaults[];

  constructor(
    faults: readonly Fault[],
    cell: Cell,
    private readonly world: Disturbable,
    private readonly inbox: Inbox,
    seed: number,
  ) {
    for (const { kind } of faults) {
      const disturbance = DISTURBANCES[kind];
      if (disturbance && !world[disturbance]) {
        throw new InputError(
          `fault "${kind}" acts on the built-in simulator's world. Leave it out for this robot.`,
        );
      }
    }
    this.pointless = faults.filter(({ kind }) => !canActOn(cell, kind));
    this.waiting = faults.filter(({ kind }) => canActOn(cell, kind));
    const linked = faults.some(({ kind }) => isOfLink(kind)) ? RESOURCES : [];
    this.links = linked.map((resource) => new LinkFaults(this.active, resource));
    this.wrench = new WrenchFaults(this.active, seed);
    this.replies = new ReplyFaults(this.active, seed, (input, dueMs) => inbox.put(input, dueMs));
    this.robot = this.refusing(world);
  }

  /** Those whose time never came, or for which the cell has nothing to act on. */
  get idle(): string[] {
    return [...this.pointless, ...this.waiting].map(({ kind, when }) => `${kind}@${when}`);
  }

  /** Whether a scripted person is yet to hand back. */
  get personExpected(): boolean {
    return this.active.nowMs <= this.handbackAtMs;
  }

  advance(nowMs: number): void {
    this.active.nowMs = nowMs;
    if (nowMs < this.nextDueMs) return;
    this.beginWhere((fault) => dueMsOf(fault) <= nowMs);
    this.nextDueMs = this.waiting.reduce((first, fault) => Math.min(first, dueMsOf(fault)), Infinity);
  }

  onTransition(transition: TransitionPacket): void {
    this.beginWhere(({ when }) => typeof when === "string" && entersState(transition, when));
  }

  reading(real: Reading): Reading {
    const { active } = this;
    this.frozenState = active.lasts("stale-state") ? (this.frozenState ?? real) : null;
    const { wrench, wrenchT } = this.wrench.spoil(this.frozenState ?? real);
    return {
      ...(this.frozenState ?? real),
      wrench,
      wrenchT,
      stop: real.stop || active.lasts("estop"),
    };
  }

  inputs(real: readonly Input[]): readonly Input[] {
    if (this.links.length === 0) return real;
    for (const input of real) {
      if (input.type === "executor")
        this.links[RESOURCES.indexOf(input.resource ?? "arm")].report = input.report;
    }
    return [
      ...real.filter(({ type }) => type !== "executor"),
      ...this.links.flatMap((link) => link.reports()),
    ];
  }

  /** What reaches one executor of a tick's command. */
  command(resource: Resource, sent: CommandPacket | null): CommandPacket | null {
    return this.links.length === 0 ? sent : this.links[RESOURCES.indexOf(resource)].command(sent);
  }

  private refusing(robot: Robot): Robot {
    let accepted: readonly number[] | null = null;
    return {
      simulated: robot.simulated,
      read: (nowMs) => robot.read(nowMs),
      ...writersAround(robot, (write, position, nowMs) => {
        const refuses = this.active.lasts("controller-reject");
        if (!refuses || !accepted) accepted = position;
        if (!refuses) return write();
        robot.write(accepted, nowMs);
        throw new Error("an injected fault");
      }),
    };
  }

  private beginWhere(isDue: (fault: Fault) => boolean): void {
    if (!this.waiting.some(isDue)) return;
    const due = this.waiting.filter(isDue);
    this.waiting = this.waiting.filter((fault) => !isDue(fault));
    for (const fault of due) this.begin(fault);
  }

  private begin(fault: Fault): void {
    const { inbox } = this;
    const { kind } = fault;
    this.active.begin(fault);
    const disturbance = DISTURBANCES[kind];
    if (disturbance) this.world[disturbance]?.();
    else if (kind === "disconnect") this.replies.cut();
    else if (kind === "cancel") inbox.put({ type: "human", request: { action: "abort" } });
    else if (kind === "log-loss")
      inbox.put({ type: "watchdog", code: "LOG_LOST", message: "A packet was lost (an injected fault)." });
    else if (kind === "controller-crash") inbox.put({ type: "crash", owner: "contact" });
    else if (kind.endsWith("-crash"))
      inbox.put({ type: "crash", owner: kind.replace("-crash", "") as Owner });
    else if (kind === "takeover") {
      inbox.put({ type: "human", request: { action: "takeover" } });
      if (fault.value === Infinity) return;
      this.handbackAtMs = this.active.nowMs + 1000 * fault.value;
      inbox.put({ type: "human", request: { action: "handback" } }, this.handbackAtMs);
    }
  }
}
