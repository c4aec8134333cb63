import { GripRange } from "./grip-range.ts";

/** Joint limits in SI units, in the order of `joints`. Grippers are joints too. */
export interface JointLimits {
  readonly joints: readonly string[];
  readonly lower: readonly number[];
  readonly upper: readonly number[];
  readonly velocity: readonly number[];
  readonly acceleration: readonly number[];
  readonly jerk: readonly number[];
  readonly isGripper: readonly boolean[];
}

/** Motion is planned this far inside each rate limit, so rounding in a position never crosses one. */
export const ROUNDING_MARGIN = 1e-5;

/** The same limits as bounds on the first, second and third difference of successive positions. */
export class StepLimits {
  readonly count: number;
  readonly names: readonly string[];
  readonly isGripper: readonly boolean[];
  /** The indices of the joints that are not grippers. */
  readonly armJoints: readonly number[];
  readonly periodS: number;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  readonly velocity: Float64Array;
  readonly acceleration: Float64Array;
  readonly jerk: Float64Array;
  readonly grip: GripRange;
  /** The folded pose that the arm was found in, which stands in for a taught rest pose. */
  foundRest: readonly number[] | null = null;

  constructor(limits: JointLimits, rateHz: number) {
    const perTick = (values: readonly number[], order: number): Float64Array =>
      Float64Array.from(values, (value) => (value * (1 - ROUNDING_MARGIN)) / rateHz ** order);
    this.count = limits.joints.length;
    this.names = limits.joints;
    this.isGripper = limits.isGripper;
    this.armJoints = limits.isGripper.flatMap((isGripper, joint) => (isGripper ? [] : [joint]));
    this.grip = new GripRange(this.count);
    this.periodS = 1 / rateHz;
    this.lower = Float64Array.from(limits.lower);
    this.upper = Float64Array.from(limits.upper);
    this.velocity = perTick(limits.velocity, 1);
    this.acceleration = perTick(limits.acceleration, 2);
    this.jerk = perTick(limits.jerk, 3);
  }

  /** Widens the arm's ranges just enough to hold the pose. Only before the first step. */
  takeRest(pose: readonly number[]): void {
    this.foundRest = [...pose];
    for (const joint of this.armJoints) {
      this.lower[joint] = Math.min(this.lower[joint], pose[joint]);
      this.upper[joint] = Math.max(this.upper[joint], pose[joint]);
    }
  }
}
