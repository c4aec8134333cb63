import type { Observable } from "rxjs";
import type { AnyStateMachine, EventFromLogic, SnapshotFrom } from "xstate";
import type { Finding } from "../machines/reasons.ts";
import type { ChartName } from "../machines/routing.ts";
import { fault, type Signal, type SignalOf, type Truth } from "../machines/signals.ts";
import type { Bus } from "./bus.ts";
import type { Cell } from "./cell/cell.ts";
import type { Skill } from "./cell/resolve-skill.ts";
import { Clearance } from "./geometry/clearance.ts";
import type { Input, InputOf } from "./inputs.ts";
import type { StepLimits } from "./motion/limits.ts";
import type { MotionState } from "./motion/state.ts";
import type { StatePacket } from "./packets.ts";

export interface OwnerContext {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly limits: StepLimits;
  readonly bus: Bus;
  readonly seed: number;
  /** The last command, with its rates. Only the gate writes it. */
  readonly sent: MotionState;
  snapshotOf(chart: ChartName): unknown;
  /** Stamps a signal and puts it on the stream. */
  say(source: ChartName, signal: Signal): void;
  onCrash(chart: ChartName, error: unknown): void;
}

/** The skill's world, as the arm has it wherever its base stands. */
export function clearanceOf({ cell, skill, limits, bus }: OwnerContext): Clearance {
  return new Clearance(cell.model, skill.world, limits, { rest: cell.robot.rest, stance: bus });
}

/** Where the holder has put the arm. A law adds its yielding to that, so its commands never quite rest. */
export function intendedOf({ bus, sent }: OwnerContext): MotionState {
  return bus.unyielded ?? sent;
}

/**
 * The numerics beside one chart. The core calls the four hooks in this order on each tick from the
 * first valid state on. An owner that throws, there or in a listener, is dead for the rest of the run.
 */
export abstract class OwnerActor<Chart extends AnyStateMachine = AnyStateMachine> {
  alive = true;
  protected readonly bus: Bus;
  private readonly published = new Map<string, Truth>();

  constructor(
    readonly name: ChartName,
    protected readonly context: OwnerContext,
  ) {
    this.bus = context.bus;
  }

  /** Turns the state into events for the chart. */
  sense?(state: StatePacket): void;
  /** Publishes a reference, if this owner holds the lease. */
  supply?(): void;
  /** Publishes a step. */
  shape?(): void;
  /** Spends up to `budget` units on longer jobs, after the command has gone out. */
  work?(budget: number): void;

  protected get snapshot(): SnapshotFrom<Chart> {
    return this.context.snapshotOf(this.name) as SnapshotFrom<Chart>;
  }

  /** From a hook, all that follows from the event has happened on return. From a listener it may be queued. */
  protected send(event: EventFromLogic<Chart>): void {
    this.bus.event$.next({ chart: this.name, event });
  }

  /** Counts and records a reason without asking for its response. */
  protected note(finding: Finding): void {
    this.context.say(this.name, { type: "notice", finding });
  }

  /** Records a reason and asks fallback for its response. */
  protected raise(finding: Finding): void {
    this.context.say(this.name, fault(finding));
  }

  /** Publishes a fact for the task's guards, when it has changed. */
  protected attest(fact: string, truth: Truth): void {
    if (this.published.get(fact) === truth) return;
    this.published.set(fact, truth);
    this.bus.evidence$.next(this.bus.packet(this.name, { fact, truth }));
  }

  protected listen<Packet>(stream: Observable<Packet>, listener: (packet: Packet) => void): void {
    stream.subscribe((packet) => {
      if (!this.alive) return;
      try {
        listener(packet);
      } catch (error) {
        this.context.onCrash(this.name, error);
      }
    });
  }

  /** The listener runs before the charts that the signal is routed to hear it. */
  protected onSignal<Type extends Signal["type"]>(
    type: Type,
    listener: (signal: SignalOf<Type>) => void,
  ): void {
    this.listen(this.bus.signal$, ({ signal }) => {
      if (signal.type === type) listener(signal as SignalOf<Type>);
    });
  }

  protected onInput<Type extends Input["type"]>(type: Type, listener: (input: InputOf<Type>) => void): void {
    this.listen(this.bus.delivery$, ({ input }) => {
      if (input.type === type) listener(input as InputOf<Type>);
    });
  }
}
