import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import type { Feedback } from "../drives/feedback.ts";
import type { StepLimits } from "../motion/limits.ts";
import { brief } from "../numbers.ts";

/** A servo that catches up overshoots its command's speed a little. */
const SPEED_SHARE = 1.25;
/** One bad reading makes two speeds wrong. */
const READINGS = 3;
/** Speed is taken over this long, so that an encoder's step or a repeated position neither fakes nor hides it. */
const SPAN_MS = 4;
const OVERRUN = { hinge: 0.02, slide: 0.005 };

/** Limits on commands do not bind an arm that is sent torques, so its measured motion is held to them too. */
export class RunawayWatch {
  finding: Finding | null = null;
  private streak = 0;
  private readonly earlier: Pick<Feedback, "q" | "atPeriod">[] = [];

  constructor(
    private readonly cell: Cell,
    private readonly limits: StepLimits,
  ) {}

  update({ isNew, q, atPeriod }: Feedback): void {
    if (!isNew) return;
    const { earlier } = this;
    const { armJoints, periodS } = this.limits;
    earlier.push({ q, atPeriod });
    if (earlier.length < 2) return;
    while (1000 * periodS * (atPeriod - earlier[1].atPeriod) >= SPAN_MS) earlier.shift();
    const spanS = periodS * (atPeriod - earlier[0].atPeriod);
    let found: Finding | null = null;
    for (let at = 0; at < armJoints.length && !found; at++) {
      const joint = armJoints[at];
      found = this.check(joint, q[joint], (q[joint] - earlier[0].q[joint]) / spanS);
    }
    this.streak = found ? this.streak + 1 : 0;
    this.finding = this.streak >= READINGS ? found : null;
  }

  private check(joint: number, position: number, speed: number): Finding | null {
    const { cell, limits } = this;
    const fastest = SPEED_SHARE * cell.limits.velocity[joint];
    if (Math.abs(speed) > fastest) return this.found(joint, "measured speed", Math.abs(speed), fastest);
    const overrun = OVERRUN[cell.model.joints[joint].kind];
    const past = Math.max(limits.lower[joint] - position, position - limits.upper[joint]);
    // An arm that is outside may come back.
    const outwards = Math.sign(speed) === Math.sign(position - limits.upper[joint]);
    return past > overrun && outwards ? this.found(joint, "distance past its range", past, overrun) : null;
  }

  private found(joint: number, what: string, value: number, bound: number): Finding {
    const subject = this.limits.names[joint];
    const message = `${subject}: its ${what} is ${brief(value)}, and ${brief(bound)} is allowed.`;
    return { code: "RUNAWAY", subject, value, bound, message };
  }
}
