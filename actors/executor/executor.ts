import type { ReasonCode } from "../../machines/reasons.ts";
import type { ExecutorReport } from "../inputs.ts";
import { brakeStep } from "../motion/brake.ts";
import { checkStep } from "../motion/check-step.ts";
import type { StepLimits } from "../motion/limits.ts";
import { MotionState } from "../motion/state.ts";
import { brief, copyOf } from "../numbers.ts";
import type { Drive, ExecutorCommand } from "./drive.ts";

/**
 * The last step before a driver. It holds the lease on its own clock, and never plans: without a command
 * that it may play, it plays the stop from the last one, which the gate checked before sending that.
 */
export class Executor {
  /** A new object on each change. */
  report: ExecutorReport = { lease: null, epoch: 0, mode: "position", fault: null };
  /** The velocities or torques that go with the last position, if there is a drive and it has any. */
  driven: readonly number[] | null = null;
  private readonly played: MotionState;
  private readonly stop: Float64Array;
  private readonly before: Float64Array;
  private started = false;
  private lastCycle = -1;
  private heardAtMs = 0;

  constructor(
    private readonly limits: StepLimits,
    private readonly leaseTtlMs: number,
    private readonly drive: Drive | null = null,
  ) {
    this.played = new MotionState(limits.count);
    this.before = new Float64Array(limits.count);
    this.stop = new Float64Array(limits.count);
  }

  /** The watchdog. `nowMs` is the executor's own monotonic clock. */
  watch(nowMs: number): void {
    const silentMs = nowMs - this.heardAtMs;
    if (this.report.lease === null || silentMs <= this.leaseTtlMs) return;
    this.kill(
      "LEASE_EXPIRED",
      `No command for ${brief(silentMs)} ms, the lease lives ${this.leaseTtlMs} ms.`,
    );
  }

  /** The position to play for one period, or null if there has never been a command. */
  next(command: ExecutorCommand | null, nowMs: number): readonly number[] | null {
    this.watch(nowMs);
    const sound = command && this.hear(command, nowMs) ? command : null;
    const mayPlay = sound !== null && this.isLeased(sound);
    if (!this.started) {
      if (!command) return null;
      this.played.restAt(command.sent);
      // The gate may let the arm go back to where it was found.
      this.limits.takeRest(command.sent);
      this.started = true;
    }
    if (!mayPlay) brakeStep(this.played, this.limits, this.stop);
    const position = copyOf(mayPlay ? sound.sent : this.stop);
    this.before.set(this.played.position);
    this.played.push(position);
    const stopsAlike = sound?.lease === null && this.changeLease(sound);
    if (this.drive) this.driven = this.drive.next(this.played, mayPlay || stopsAlike ? sound : null);
    return position;
  }

  /** The driver did not take the last position, so the robot stays at the one before. */
  refused(message: string): void {
    if (this.started) this.played.restAt(this.before);
    this.kill("CONTROLLER_REJECTED", message);
  }

  /** Ends the epoch for good: only a newer one can be acknowledged. */
  private kill(code: ReasonCode, message: string): void {
    if (this.report.fault?.code === code) return;
    this.report = { ...this.report, lease: null, fault: { code, message } };
  }

  private hear(command: ExecutorCommand, nowMs: number): boolean {
    if (command.cycle <= this.lastCycle) {
      this.kill("LEASE_VIOLATION", `Command ${command.cycle} came after command ${this.lastCycle}.`);
      return false;
    }
    this.lastCycle = command.cycle;
    this.heardAtMs = nowMs;
    const objection = this.drive?.objection?.(command);
    if (objection) this.kill("LEASE_VIOLATION", objection);
    return !objection;
  }

  private isLeased(command: ExecutorCommand): boolean {
    if (command.lease === null) return false;
    if (command.lease === this.report.lease && command.epoch === this.report.epoch) {
      const jump = checkStep(this.played, command.sent, this.limits);
      if (jump) this.kill("LEASE_VIOLATION", `A command does not follow from the last. ${jump.message}`);
      return !jump;
    }
    if (!this.report.fault) {
      this.kill(
        "LEASE_VIOLATION",
        `A command under ${command.lease} came while holding ${this.report.lease}.`,
      );
    }
    return false;
  }

  /** A new lease starts from the gate's last command, so none is taken while the robot is elsewhere: then false. */
  private changeLease({ offer, sent }: ExecutorCommand): boolean {
    const { report } = this;
    if (sent.some((position, joint) => position !== this.played.position[joint])) {
      if (!report.fault)
        this.kill("LEASE_VIOLATION", "The executor stopped somewhere else than the gate did.");
      return false;
    }
    if (offer && offer.epoch > report.epoch) {
      this.report = { lease: offer.id, epoch: offer.epoch, mode: offer.mode, fault: null };
    } else if (report.fault || (report.lease !== null && report.lease !== offer?.id)) {
      this.report = { ...report, lease: null, fault: null };
    }
    return true;
  }
}
