import type { StepLimits } from "./limits.ts";
import type { MotionState } from "./state.ts";

// Everything here is per tick: velocity is a first difference, acceleration a second.

/** The acceleration to apply now so that ramping it to zero changes the velocity by exactly `change`. */
export function landingAcceleration(change: number, jerk: number): number {
  const size = Math.abs(change);
  if (size <= jerk) return change;
  const ticks = Math.ceil((Math.sqrt(1 + (8 * size) / jerk) - 1) / 2);
  return Math.sign(change) * (size / ticks + (jerk * (ticks - 1)) / 2);
}

/** One joint's next acceleration on its fastest stop. */
export function brakingAcceleration(
  velocity: number,
  acceleration: number,
  maxAcceleration: number,
  jerk: number,
): number {
  const wanted = Math.max(-maxAcceleration, Math.min(maxAcceleration, landingAcceleration(-velocity, jerk)));
  return Math.max(acceleration - jerk, Math.min(acceleration + jerk, wanted));
}

/** One joint's next position on its fastest stop. */
export function brakePosition(state: MotionState, limits: StepLimits, joint: number): number {
  const velocity = state.velocity[joint];
  const braking = brakingAcceleration(
    velocity,
    state.acceleration[joint],
    limits.acceleration[joint],
    limits.jerk[joint],
  );
  return state.position[joint] + (velocity + braking);
}

/** The next position of the stop from `state`. Each joint brakes as hard as its limits allow. */
export function brakeStep(state: MotionState, limits: StepLimits, out: Float64Array): void {
  for (let joint = 0; joint < limits.count; joint++) out[joint] = brakePosition(state, limits, joint);
}

/** A cheap upper bound on how far the stop carries a joint upwards. Negate both rates for downwards. */
export function brakeReachBound(
  velocity: number,
  acceleration: number,
  maxAcceleration: number,
  jerk: number,
): number {
  const gainTicks = Math.max(acceleration, 0) / jerk;
  const peak = velocity + (gainTicks * acceleration) / 2;
  if (peak <= 0) return 0;
  const stopTicks =
    peak * jerk > maxAcceleration * maxAcceleration
      ? peak / maxAcceleration + maxAcceleration / jerk
      : 2 * Math.sqrt(peak / jerk);
  return peak * (gainTicks + stopTicks / 2 + 1);
}
