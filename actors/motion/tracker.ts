import type { ReasonCode } from "../../machines/reasons.ts";
import { limitStep } from "./limiter.ts";
import type { StepLimits } from "./limits.ts";
import type { MotionState } from "./state.ts";
import type { Range } from "./stop-range.ts";

const ARM_POLE_PER_S = 25;
/** A gripper's target comes with no feed-forward, so it lags by three over its pole. */
const GRIPPER_POLE_PER_S = 75;
/** Within this much travel at full speed of a still target, a joint lands on it instead of creeping up. */
const LANDING_S = 1e-4;
/** The share of the acceleration and jerk limits that closing an error plans with. */
const CLOSING_SHARE = 0.5;

/** Three nested loops, which for small errors place a triple pole exactly, at any control rate. */
class Gains {
  readonly position: number;
  readonly velocity: number;
  readonly acceleration: number;

  constructor(polePerTick: number) {
    const root = Math.exp(-polePerTick);
    const onPosition = (1 - root) ** 3;
    const onAcceleration = 1 - root ** 3;
    const onVelocity = 3 * (1 - root) - onPosition - onAcceleration;
    this.position = onPosition / onVelocity;
    this.velocity = onVelocity / onAcceleration;
    this.acceleration = onAcceleration;
  }
}

/** Follows a target within the limits. It keeps nothing from one tick to the next. */
export class Tracker {
  private readonly limits: StepLimits;
  private readonly gains: readonly Gains[];
  private readonly wanted: Float64Array;
  private readonly noJerk: Float64Array;
  private readonly range: Range;

  constructor(limits: StepLimits, armPolePerS = ARM_POLE_PER_S) {
    const perJoint = (): Float64Array => new Float64Array(limits.count);
    this.limits = limits;
    this.gains = limits.isGripper.map(
      (isGripper) => new Gains((isGripper ? GRIPPER_POLE_PER_S : armPolePerS) * limits.periodS),
    );
    this.wanted = perJoint();
    this.noJerk = perJoint();
    this.range = { lower: perJoint(), upper: perJoint() };
  }

  /**
   * Writes the next position and returns the binding limit. `target` is where that position should be,
   * and its rates are backward differences. A joint passes neither a still target nor the edge of
   * `within` if it can stop in time.
   */
  step(
    state: MotionState,
    target: ArrayLike<number>,
    targetVelocity: ArrayLike<number>,
    targetAcceleration: ArrayLike<number>,
    out: Float64Array,
    targetJerk: ArrayLike<number> = this.noJerk,
    within: Range = this.limits,
  ): ReasonCode | null {
    const { limits, range, wanted } = this;
    for (let joint = 0; joint < limits.count; joint++) {
      const position = state.position[joint];
      const goal = limits.isGripper[joint] ? limits.grip.clamp(joint, target[joint]) : target[joint];
      const goalVelocity = goal === target[joint] ? targetVelocity[joint] : 0;
      const goalAcceleration = goal === target[joint] ? targetAcceleration[joint] : 0;
      const isStill = goalVelocity === 0 && goalAcceleration === 0;
      const lower = isStill && goal <= position ? goal : within.lower[joint];
      const upper = isStill && goal >= position ? goal : within.upper[joint];
      range.lower[joint] = Math.max(lower, limits.lower[joint]);
      range.upper[joint] = Math.min(upper, limits.upper[joint]);
      if (isStill && Math.abs(goal - position) * limits.periodS <= limits.velocity[joint] * LANDING_S) {
        wanted[joint] = goal - position - state.velocity[joint];
        continue;
      }
      // Errors are taken at the last tick, where the state is.
      const gains = this.gains[joint];
      const jerk = CLOSING_SHARE * limits.jerk[joint];
      const distance = goal - goalVelocity - position;
      const closing = closingVelocity(distance, gains.position, limits.acceleration[joint], jerk);
      const shortfall = goalVelocity - goalAcceleration + closing - state.velocity[joint];
      const excess = state.acceleration[joint] - (goalAcceleration - targetJerk[joint]);
      const push = closingAcceleration(shortfall, gains.velocity, jerk);
      wanted[joint] = goalAcceleration + excess + gains.acceleration * (push - excess);
    }
    return limitStep(state, limits, wanted, out, range);
  }
}

/** In proportion to the distance, but never faster than the joint could shed over that distance. */
function closingVelocity(distance: number, gain: number, maxAcceleration: number, jerk: number): number {
  const size = Math.abs(distance);
  let speed = gain * size;
  const squareLimit = 2 * CLOSING_SHARE * maxAcceleration * size;
  if (speed * speed > squareLimit) speed = Math.sqrt(squareLimit);
  const cubeLimit = CLOSING_SHARE * jerk * size * size;
  if (speed * speed * speed > cubeLimit) speed = Math.cbrt(cubeLimit);
  return distance < 0 ? -speed : speed;
}

/** In proportion to the shortfall in velocity, but never more than can be ramped off in time. */
function closingAcceleration(shortfall: number, gain: number, jerk: number): number {
  const linear = gain * shortfall;
  const squareLimit = 2 * jerk * Math.abs(shortfall);
  return linear * linear > squareLimit ? Math.sign(shortfall) * Math.sqrt(squareLimit) : linear;
}
