import type { StepLimits } from "./limits.ts";
import type { MotionState } from "./state.ts";
import { stopOverrun } from "./stop-range.ts";
import { Tracker } from "./tracker.ts";

/** Keeps the grippers to their range in motion that has no target: a jog, or a hold. */
export class GripEaser {
  private readonly tracker: Tracker;
  private readonly target: Float64Array;
  private readonly eased: Float64Array;
  private readonly still: Float64Array;

  constructor(private readonly limits: StepLimits) {
    this.tracker = new Tracker(limits);
    this.target = new Float64Array(limits.count);
    this.eased = new Float64Array(limits.count);
    this.still = new Float64Array(limits.count);
  }

  /** Changes `next` for each gripper that is past its range, or could no longer stop short of it. */
  ease(state: MotionState, next: Float64Array): void {
    const { limits, target, eased, still } = this;
    const { grip } = limits;
    for (let joint = 0; joint < limits.count; joint++) {
      const closing = grip.upper[joint] < Infinity ? 1 : grip.lower[joint] > -Infinity ? -1 : 0;
      if (closing === 0) continue;
      const isInside = grip.clamp(joint, next[joint]) === next[joint];
      if (isInside && stopOverrun(state, next, joint, limits, grip) === 0) continue;
      target.set(next);
      target[joint] = closing > 0 ? grip.upper[joint] : grip.lower[joint];
      this.tracker.step(state, target, still, still, eased);
      if (closing * (next[joint] - eased[joint]) > 0) next[joint] = eased[joint];
    }
  }
}
