import type { Finding } from "../../../machines/reasons.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import { overBound } from "../over-bound.ts";
import { Streak } from "../streak.ts";
import { dot, length } from "../vectors.ts";
import type { Wrench } from "../wrench.ts";

/** Slower than this along its axis, the tool stands. */
const MOVING_MPS = 0.002;
/** In multiples of `touch.forceN`. */
const TURN_FORCES = 2;
const SIDEWAYS_FORCES = 4;
/** A reading that jumps, and changes its size by less than this share of the jump, has only turned. */
const SAME_SIZE_SHARE = 0.15;
/** A jump that lies this much along the tool's axis may be an impact that just outweighs the tool. */
const IMPACT_SHARE = 0.85;
/** No real surface that stops a tool pushes back with less than this share of its sideways force. */
const LEAST_PUSH_SHARE = 0.1;
/** The lever on which a force's noise shows as a torque. */
const NOISE_LEVER_M = 0.1;

/** Judges which way the wrench points. */
export class DirectionWatch {
  private readonly pull: Streak;
  private readonly sideways: Streak;
  private readonly last = new Float64Array(6).fill(Number.NaN);
  private lastPushN = 0;
  private readonly forceN: number;

  constructor(
    { touch }: ContactSettings,
    private readonly wrench: Wrench,
  ) {
    this.forceN = touch.forceN;
    this.pull = new Streak(touch.confirmMs);
    this.sideways = new Streak(2 * touch.confirmMs);
  }

  reset(): void {
    this.pull.reset();
    this.sideways.reset();
  }

  /** Call with each new sample, as the sensor gave it. A touch changes the size of its force or its torque. */
  turned(reading: readonly number[]): Finding | null {
    const { last } = this;
    const jumpN = Math.sqrt(Math.max(0, dot(reading, reading) - 2 * dot(reading, last) + dot(last, last)));
    const growthN = Math.abs(length(reading) - length(last));
    const growthNm = Math.abs(length(reading, 3) - length(last, 3));
    const axialN = Math.abs(this.wrench.samplePushN - this.lastPushN);
    for (let axis = 0; axis < 6; axis++) last[axis] = reading[axis];
    this.lastPushN = this.wrench.samplePushN;
    const bound = TURN_FORCES * this.forceN;
    const keptSize = growthN + growthNm / NOISE_LEVER_M < SAME_SIZE_SHARE * jumpN;
    if (!(jumpN > bound && keptSize && axialN < IMPACT_SHARE * jumpN)) return null;
    return overBound("WRONG_FRAME", "it kept its size and turned at once, by", jumpN, bound, "N");
  }

  /** Call with each new sample of a lease. The speeds are along the tool's axis. */
  judge(mayPull: boolean, referenceMps: number, toolMps: number): Finding | null {
    const { samplePushN, sidewaysN, pushN, sampledAtMs } = this.wrench;
    // Only friction on the way out can pull a tool forwards.
    const pulled = -samplePushN > this.forceN && !mayPull && toolMps > -MOVING_MPS;
    if (this.pull.add(pulled, sampledAtMs))
      return overBound("WRONG_NORMAL", "the tool is pulled forwards with", -samplePushN, this.forceN, "N");
    const blocked = referenceMps > MOVING_MPS && toolMps < referenceMps / 2;
    const bound = SIDEWAYS_FORCES * this.forceN;
    const isSideways = sidewaysN > bound && Math.abs(pushN) < LEAST_PUSH_SHARE * sidewaysN;
    if (!this.sideways.add(blocked && isSideways, sampledAtMs)) return null;
    return overBound("WRONG_FRAME", "what stops the tool pushes only sideways, with", sidewaysN, bound, "N");
  }
}
