import type { ExecutorReport, InputOf } from "../inputs.ts";
import { brakeStep } from "../motion/brake.ts";
import { checkStep } from "../motion/check-step.ts";
import type { StepLimits } from "../motion/limits.ts";
import { MotionState } from "../motion/state.ts";
import { copyOf } from "../numbers.ts";
import type { Drive, ExecutorCommand } from "./drive.ts";
import { LeaseKeeper, type LeaseLegacy } from "./lease-keeper.ts";
import { stoppedAt } from "./stopped.ts";

/** How far a command with no lease may be from the executor's own stop. */
const ALIKE = 1e-9;

export interface Legacy extends LeaseLegacy {
  readonly holding: readonly number[] | null;
}

/**
 * The last step before a driver. It holds the lease on its own clock, and never plans: without a command
 * that it may play, it plays the stop from the last one, which the gate checked before sending that.
 */
export class Executor {
  /** The cycle of the last command that was played, and the steps of the stop that have been since. */
  taken = -1;
  stopSteps = 0;
  /** The velocities or torques that go with the last position, if there is a drive and it has any. */
  driven: readonly number[] | null = null;
  private readonly lease: LeaseKeeper;
  private readonly played: MotionState;
  private readonly stop: Float64Array;
  private readonly before: Float64Array;
  private takenBefore = -1;
  private stopStepsBefore = 0;
  /** What is left of the stop that came with the last command. Without one, it is worked out here. */
  private rows: Float64Array | null = null;
  /** A refused write cuts the stop short. */
  private isHalted = false;
  private isAstray = false;
  private started = false;

  constructor(
    private readonly limits: StepLimits,
    leaseTtlMs: number,
    private readonly drive: Drive | null = null,
    legacy: Legacy = { epoch: 0, holding: null },
  ) {
    this.lease = new LeaseKeeper(leaseTtlMs, legacy);
    this.played = new MotionState(limits.count);
    this.before = new Float64Array(limits.count);
    this.stop = new Float64Array(limits.count);
    if (legacy.holding) this.startAt(legacy.holding);
  }

  /** A new object on each change. */
  get report(): ExecutorReport {
    return this.lease.report;
  }

  get atRest(): boolean {
    return this.played.atRest;
  }

  /** Where it is, if that is not where the last command has left the gate. */
  get stopped(): InputOf<"executor.stopped"> | null {
    return this.isAstray ? stoppedAt(this.played, this.taken, this.stopSteps) : null;
  }

  /** The watchdog. `nowMs` is the executor's own monotonic clock. */
  watch(nowMs: number): void {
    this.lease.watch(nowMs);
  }

  /** The position to play for one period, or null until a command with no lease has said where to start. */
  next(command: ExecutorCommand | null, nowMs: number): readonly number[] | null {
    this.watch(nowMs);
    if (!this.started && command?.lease === null) this.startAt(command.sent);
    const sound = command && this.hear(command, nowMs) ? command : null;
    const mayPlay = sound !== null && this.isLeased(sound);
    if (!this.started) return null;
    if (mayPlay) this.rows = sound.stop ?? null;
    const position = copyOf(mayPlay ? sound.sent : this.stepOfStop());
    this.before.set(this.played.position);
    this.played.push(position);
    const stopsAlike = sound?.lease === null && this.changeLease(sound);
    const taken = mayPlay || stopsAlike ? sound : null;
    this.count(taken);
    this.isAstray = !taken && !(command && this.isAt(command.sent));
    if (this.drive) this.driven = this.drive.next(this.played, taken);
    return position;
  }

  /** The driver did not take the last position, so the robot stays at the one before. */
  refused(message: string): void {
    this.isAstray ||= !this.played.atRest;
    if (this.started) this.played.restAt(this.before);
    this.taken = this.takenBefore;
    this.stopSteps = this.stopStepsBefore;
    this.rows = null;
    this.isHalted = true;
    this.lease.kill("CONTROLLER_REJECTED", message);
  }

  /** The runtime has gone, so nothing more will come. */
  abandon(): void {
    this.lease.abandon();
  }

  private startAt(position: readonly number[]): void {
    this.played.restAt(position);
    this.before.set(position);
    // The gate may let the arm go back to where it was found.
    this.limits.takeRest(position);
    this.started = true;
  }

  /** A stop that was sent is played as far as it keeps this robot's limits. */
  private stepOfStop(): Float64Array {
    const { rows, played, limits, stop } = this;
    if (rows) {
      stop.set(rows.length > 0 ? rows.subarray(0, limits.count) : played.position);
      this.rows = checkStep(played, stop, limits) ? null : rows.subarray(limits.count);
    }
    if (!this.rows) brakeStep(played, limits, stop);
    return stop;
  }

  private count(taken: ExecutorCommand | null): void {
    this.takenBefore = this.taken;
    this.stopStepsBefore = this.stopSteps;
    if (taken) {
      this.taken = taken.cycle;
      this.stopSteps = 0;
      this.isHalted = false;
    } else if (!this.isHalted) this.stopSteps++;
  }

  private isAt(position: readonly number[]): boolean {
    return position.every((at, joint) => Math.abs(at - this.played.position[joint]) <= ALIKE);
  }

  private hear(command: ExecutorCommand, nowMs: number): boolean {
    if (!this.lease.hear(command, nowMs)) return false;
    const objection = this.drive?.objection?.(command);
    if (objection) this.lease.kill("LEASE_VIOLATION", objection);
    return !objection;
  }

  private isLeased(command: ExecutorCommand): boolean {
    if (!this.lease.covers(command)) return false;
    const objection = this.objectionTo(command.sent);
    if (objection) this.lease.kill("LEASE_VIOLATION", objection);
    return !objection;
  }

  private objectionTo(sent: readonly number[]): string | null {
    if (this.lease.resource === "base" && !this.isAt(sent))
      return "A command moves the arm under the base's lease.";
    const jump = checkStep(this.played, sent, this.limits);
    return jump && `A command does not follow from the last. ${jump.message}`;
  }

  /** A new lease starts from the gate's last command, so none is taken while the robot is elsewhere: then false. */
  private changeLease(command: ExecutorCommand): boolean {
    const isAlike = this.isAt(command.sent);
    if (isAlike) this.lease.change(command, command.offer?.resource !== "base" || this.played.atRest);
    else if (!this.report.fault)
      this.lease.kill("LEASE_VIOLATION", "The executor stopped somewhere else than the gate did.");
    return isAlike;
  }
}
