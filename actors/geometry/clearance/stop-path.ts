import { brakeReachBound, brakeStep } from "../../motion/brake.ts";
import type { StepLimits } from "../../motion/limits.ts";
import { MotionState } from "../../motion/state.ts";
import { JointBox, rowsOf } from "./joint-box.ts";

const LONGEST_STOP_S = 30;

/** Twice the ticks that the slowest stop from within the limits can take. */
function capacityFor({ velocity, acceleration, jerk, periodS }: StepLimits): number {
  const ticks = velocity.map(
    (speed, joint) => speed / acceleration[joint] + (3 * acceleration[joint]) / jerk[joint],
  );
  return Math.ceil(Math.min(2 * Math.max(...ticks), LONGEST_STOP_S / periodS)) + 16;
}

/** The step just taken and the stop after it: cheaply as a box, and tick by tick when asked. */
export class StopPath {
  readonly box: JointBox;
  /** `points[0]` is the position before the step. The rest are valid up to `last`, after `simulate`. */
  readonly points: readonly Float64Array[];
  last = 0;
  private readonly limits: StepLimits;
  private readonly braking: MotionState;

  constructor(limits: StepLimits) {
    const capacity = capacityFor(limits);
    this.limits = limits;
    this.box = new JointBox(limits.count);
    this.points = rowsOf(new Float64Array(capacity * limits.count), capacity, limits.count);
    this.braking = new MotionState(limits.count);
  }

  /** Sets `box` and `points[0]`. Returns a joint whose state is not finite, or -1. */
  enclose({ position, velocity, acceleration }: MotionState): number {
    const { limits, box } = this;
    const before = this.points[0];
    this.last = 0;
    for (let joint = 0; joint < limits.count; joint++) {
      const v = velocity[joint];
      const a = acceleration[joint];
      // Stryker disable next-line ArithmeticOperator: a difference is as finite as a sum
      if (!Number.isFinite(position[joint] + v + a)) return joint;
      const up = brakeReachBound(v, a, limits.acceleration[joint], limits.jerk[joint]);
      const down = brakeReachBound(-v, -a, limits.acceleration[joint], limits.jerk[joint]);
      before[joint] = position[joint] - v;
      box.lower[joint] = position[joint] - Math.max(down, v);
      box.upper[joint] = position[joint] + Math.max(up, -v);
    }
    return -1;
  }

  /** Fills `points`, once per `enclose`. False if the stop is longer than there is room for. */
  simulate(state: MotionState): boolean {
    const { braking, points } = this;
    if (this.last > 0) return braking.atRest;
    braking.copyFrom(state);
    points[++this.last].set(state.position);
    while (!braking.atRest && this.last + 1 < points.length) {
      brakeStep(braking, this.limits, points[++this.last]);
      braking.push(points[this.last]);
    }
    return braking.atRest;
  }
}
