import { BaseRest } from "../base/rest.ts";
import { type BaseLimits, isZero, SLACK, shareOfLimits, stepTowards, ZERO } from "../base/velocity.ts";
import type { BaseSettings } from "../cell/base.ts";
import type { ExecutorReport } from "../inputs.ts";
import type { CommandPacket } from "../packets.ts";
import type { BaseVelocity } from "../ports.ts";
import { type LeasedCommand, LeaseKeeper, type LeaseLegacy } from "./lease-keeper.ts";

export interface BaseCommand extends LeasedCommand, Pick<CommandPacket, "base"> {}

export interface BaseTerms extends BaseLimits, Pick<BaseSettings, "stillBelowMps" | "stillBelowRadps"> {
  readonly rateHz: number;
  readonly leaseTtlMs: number;
}

/**
 * The last step before a base's driver. It holds the lease on its own clock. In any period without a command
 * that it may play, it brakes at the limit, and from then on it outputs an explicit zero.
 */
export class BaseExecutor {
  private readonly lease: LeaseKeeper;
  private readonly rest: BaseRest;
  private played = ZERO;
  private isStill = false;
  private started = false;
  private reported: { readonly of: ExecutorReport; readonly report: ExecutorReport } | null = null;

  constructor(
    private readonly terms: BaseTerms,
    legacy: LeaseLegacy = { epoch: 0 },
  ) {
    this.lease = new LeaseKeeper(terms.leaseTtlMs, legacy);
    this.rest = new BaseRest(terms);
  }

  /** A new object on each change. */
  get report(): ExecutorReport {
    const of = this.lease.report;
    const safeZero = of.lease === null && this.isSafeZero;
    if (this.reported?.of !== of || this.reported.report.safeZero !== safeZero)
      this.reported = { of, report: { ...of, safeZero } };
    return this.reported.report;
  }

  /** The last velocity that it played. */
  get output(): BaseVelocity {
    return this.played;
  }

  /** Whether its output is zero. */
  get atRest(): boolean {
    return isZero(this.played);
  }

  /** Once a period, with the executor's own reading: `base` is as in a state. */
  observe(base: readonly number[] | null, atMs: number): void {
    this.isStill = this.rest.update(base, atMs) && this.atRest;
  }

  watch(nowMs: number): void {
    this.lease.watch(nowMs);
  }

  /** The velocity to output for one period, or null until the first command has come. */
  next(command: BaseCommand | null, nowMs: number): BaseVelocity | null {
    const { lease, terms } = this;
    lease.watch(nowMs);
    const sound = command && lease.hear(command, nowMs) ? command : null;
    if (sound?.lease === null) lease.change(sound, this.isReadyFor(sound));
    const wanted = sound && lease.covers(sound) ? this.checked(sound.base ?? ZERO) : ZERO;
    // After periods of its own braking the gate is ahead, and is caught up with inside the limits.
    this.played = stepTowards(this.played, wanted, terms, 1 / terms.rateHz);
    this.started ||= command !== null;
    return this.started ? this.played : null;
  }

  /** The driver did not take the last velocity. The braking goes on, in case it takes a later one. */
  refused(message: string): void {
    this.lease.kill("CONTROLLER_REJECTED", message);
  }

  abandon(): void {
    this.lease.abandon();
  }

  private get isSafeZero(): boolean {
    return this.isStill && this.atRest;
  }

  /** A handoff between two owners of the arm is none of the base's concern. */
  private isReadyFor({ offer }: BaseCommand): boolean {
    return this.isSafeZero || (this.lease.resource === "arm" && offer?.resource !== "base");
  }

  private checked(velocity: BaseVelocity): BaseVelocity {
    if (isZero(velocity)) return ZERO;
    const isLeased = this.lease.resource === "base";
    if (isLeased && velocity[1] === 0 && shareOfLimits(velocity, this.terms) <= SLACK) return velocity;
    const why = isLeased ? "is outside the base's limits" : "moves the base under the arm's lease";
    this.lease.kill("LEASE_VIOLATION", `A command of [${velocity.join(", ")}] ${why}.`);
    return ZERO;
  }
}
