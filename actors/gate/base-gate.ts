import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import { fault, type Lease } from "../../machines/signals.ts";
import { isBaseMoving } from "../base/rest.ts";
import { jointOutOfStow } from "../base/stow.ts";
import { SLACK, shareOfLimits, stepTowards, ZERO } from "../base/velocity.ts";
import type { BaseSettings } from "../cell/base.ts";
import { brief } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { DrivePacket, StatePacket } from "../packets.ts";
import type { BaseVelocity } from "../ports.ts";

/**
 * The gate's part for a base. Every owner's velocity passes here, so one cap covers them all. Without one that
 * is of this tick, in time and from the holder of the base's lease, the base brakes to an explicit zero.
 */
export class BaseGate {
  /** What shaped the last velocity, or kept an owner's from being sent. */
  binding: ReasonCode | null = null;
  /** Whether the last velocity was an owner's, and not the gate's own stop. */
  isDriven = false;
  private drive: DrivePacket | null = null;
  /** The findings of this tick and of the one before. One that lasts is told once. */
  // Stryker disable next-line ArrayDeclaration: an entry with no code matches no finding
  private found: Finding[] = [];
  // Stryker disable next-line ArrayDeclaration: each tick replaces it first
  private foundBefore: Finding[] = [];

  constructor(
    private readonly context: OwnerContext,
    private readonly settings: BaseSettings,
  ) {
    context.bus.drive$.subscribe((drive) => {
      this.drive = drive;
    });
    context.bus.delivery$.subscribe(({ input }) => {
      if (input.type === "base.diverged") context.bus.baseSent = input.velocity;
    });
  }

  /** Begins a tick: whether the arm may be sent a step. */
  freesArm(lease: Lease | null, { base }: StatePacket): boolean {
    this.foundBefore = this.found;
    this.found = [];
    if (lease?.resource !== "arm") return false;
    if (!base || !isBaseMoving(base, this.settings)) return true;
    const message = `The base moves at ${brief(Math.hypot(base[3], base[4]))} m/s and ${brief(base[5])} rad/s while the arm has the lease.`;
    this.tell("fault", { code: "BASE_MOVING", message });
    return false;
  }

  send(lease: Lease | null, state: StatePacket): BaseVelocity {
    const { bus, limits } = this.context;
    const wanted = lease?.resource === "base" ? this.admitted(lease, state) : null;
    const velocity = stepTowards(bus.baseSent, wanted ?? ZERO, this.settings, limits.periodS);
    this.isDriven = wanted !== null;
    this.binding = this.found[0]?.code ?? (wanted && velocity !== wanted ? "BASE_ACCELERATION_LIMIT" : null);
    bus.baseSent = velocity;
    return velocity;
  }

  private admitted({ holder, epoch }: Lease, { q }: StatePacket): BaseVelocity | null {
    const { drive } = this;
    const { bus, cell, sent } = this.context;
    const joint = jointOutOfStow(cell, q);
    // A person may need to drive an arm clear that cannot be stowed.
    if (joint >= 0 && cell.mission && holder !== "human") return this.tell("fault", this.outOfStow(joint, q));
    if (drive?.cycle !== bus.cycle || drive.epoch !== epoch || drive.source !== holder || !sent.atRest)
      return null;
    if (!(bus.nowMs <= drive.expiresAt))
      return this.tell("notice", {
        code: "STALE_ACTION",
        message: "The base's velocity is past its age limit.",
      });
    if (!drive.velocity.every(Number.isFinite))
      return this.tell("fault", {
        code: "BASE_REFUSED",
        message: `The base was asked for [${drive.velocity}].`,
      });
    return this.capped(drive.velocity, joint >= 0);
  }

  /** Both axes slow down alike, so the path stays. An arm that is out swings wide, so the turn is capped with the speed. */
  private capped(asked: BaseVelocity, isExtended: boolean): BaseVelocity {
    const { speedMps, extendedSpeedMps } = this.settings;
    const bound = isExtended ? Math.min(speedMps, extendedSpeedMps) : speedMps;
    const excess = Math.max(1, (shareOfLimits(asked, this.settings) * speedMps) / bound);
    const vx = Math.sign(asked[0]) * Math.min(Math.abs(asked[0]) / excess, bound);
    // Adding zero turns -0 into 0.
    const velocity: BaseVelocity = [vx + 0, 0, asked[2] / excess + 0];
    if (excess <= SLACK && asked[1] === 0) return velocity;
    this.tell("notice", {
      code: isExtended && excess > SLACK ? "EXTENDED_SPEED_LIMIT" : "BASE_SPEED_LIMIT",
      message: `The base was asked for [${asked.map((rate) => brief(rate)).join(", ")}], and is held to [${velocity.map((rate) => brief(rate)).join(", ")}].`,
      value: Math.hypot(asked[0], asked[1]),
      bound,
    });
    return velocity;
  }

  private outOfStow(joint: number, q: readonly number[]): Finding {
    const { joints, toleranceRad: bound } = this.settings.stow;
    const subject = this.context.cell.limits.joints[joint];
    const value = Math.abs(q[joint] - joints[joint]);
    const message = `${subject} is ${brief(value)} from its stow position in a drive, the limit is ${bound}.`;
    return { code: "OUT_OF_STOW", subject, value, bound, message };
  }

  private tell(type: "fault" | "notice", finding: Finding): null {
    this.found.push(finding);
    if (!this.foundBefore.some(({ code }) => code === finding.code))
      this.context.say("safety", type === "fault" ? fault(finding) : { type, finding });
    return null;
  }
}
