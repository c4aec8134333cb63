import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import type { Feedback } from "../drives/feedback.ts";
import type { StepLimits } from "../motion/limits.ts";
import { brief } from "../numbers.ts";

/** A servo that catches up overshoots its command's speed a little. */
const SPEED_SHARE = 1.25;
/** One bad reading makes two speeds wrong. */
const READINGS = 3;
const OVERRUN = { hinge: 0.02, slide: 0.005 };

/** Limits on commands do not bind an arm that is sent torques, so its measured motion is held to them too. */
export class RunawayWatch {
  finding: Finding | null = null;
  private streak = 0;

  constructor(
    private readonly cell: Cell,
    private readonly limits: StepLimits,
  ) {}

  update(feedback: Feedback): void {
    if (!feedback.isNew) return;
    const { armJoints } = this.limits;
    let found: Finding | null = null;
    for (let at = 0; at < armJoints.length && !found; at++) found = this.check(armJoints[at], feedback);
    this.streak = found ? this.streak + 1 : 0;
    this.finding = this.streak >= READINGS ? found : null;
  }

  private check(joint: number, { q, speed }: Feedback): Finding | null {
    const { cell, limits } = this;
    const fastest = SPEED_SHARE * cell.limits.velocity[joint];
    if (Math.abs(speed[joint]) > fastest)
      return this.found(joint, "measured speed", Math.abs(speed[joint]), fastest);
    const overrun = OVERRUN[cell.model.joints[joint].kind];
    const past = Math.max(limits.lower[joint] - q[joint], q[joint] - limits.upper[joint]);
    // An arm that is outside may come back.
    const outwards = speed[joint] * (q[joint] - limits.upper[joint]) > 0;
    return past > overrun && outwards ? this.found(joint, "distance past its range", past, overrun) : null;
  }

  private found(joint: number, what: string, value: number, bound: number): Finding {
    const subject = this.limits.names[joint];
    const message = `${subject}: its ${what} is ${brief(value)}, and ${brief(bound)} is allowed.`;
    return { code: "RUNAWAY", subject, value, bound, message };
  }
}
