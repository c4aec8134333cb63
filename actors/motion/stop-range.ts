import { brakeReachBound, brakingAcceleration } from "./brake.ts";
import type { StepLimits } from "./limits.ts";
import type { MotionState } from "./state.ts";

/** Where each joint may be. */
export interface Range {
  readonly lower: Float64Array;
  readonly upper: Float64Array;
}

/** A stop that is heading back into the range may turn round by this much, which is rounding. */
const TURN_SLACK = 1e-9;
/** No stop under sane limits lasts this long. One that does counts as leaving the range. */
const MAX_STOP_TICKS = 100_000;

/** True if a cheap bound shows that the step to `next[joint]`, and the stop from it, stay in range or head for it. */
export function stopIsFarInside(
  state: MotionState,
  next: ArrayLike<number>,
  joint: number,
  limits: StepLimits,
  range: Range,
): boolean {
  const position = next[joint];
  const velocity = position - state.position[joint];
  const acceleration = velocity - state.velocity[joint];
  const most = limits.acceleration[joint];
  const jerk = limits.jerk[joint];
  const up = brakeReachBound(velocity, acceleration, most, jerk);
  const down = brakeReachBound(-velocity, -acceleration, most, jerk);
  return (
    (position + up <= range.upper[joint] ||
      (up === 0 && velocity < 0 && state.position[joint] > range.upper[joint])) &&
    (position - down >= range.lower[joint] ||
      (down === 0 && velocity > 0 && state.position[joint] < range.lower[joint]))
  );
}

/**
 * How far the step to `next[joint]` and the stop from it go above the range (positive) or below it
 * (negative). From outside the range, only going further out counts. The arithmetic is that of
 * `brakeStep` and `MotionState.push`, so the real stop matches it bit for bit.
 */
export function stopOverrun(
  state: MotionState,
  next: ArrayLike<number>,
  joint: number,
  limits: StepLimits,
  range: Range,
): number {
  const lower = range.lower[joint];
  const upper = range.upper[joint];
  let position = state.position[joint];
  let velocity = state.velocity[joint];
  let floor = Math.min(lower, position);
  let ceiling = Math.max(upper, position);
  let coming = next[joint];
  let overrun = 0;
  for (let tick = 0; tick < MAX_STOP_TICKS; tick++) {
    const acceleration = coming - position - velocity;
    velocity = coming - position;
    position = coming;
    if (position - ceiling > Math.abs(overrun)) overrun = position - ceiling;
    if (floor - position > Math.abs(overrun)) overrun = position - floor;
    if (velocity === 0 && acceleration === 0) return overrun;
    if (position + TURN_SLACK < ceiling) ceiling = Math.max(upper, position + TURN_SLACK);
    if (position - TURN_SLACK > floor) floor = Math.min(lower, position - TURN_SLACK);
    const braking = brakingAcceleration(
      velocity,
      acceleration,
      limits.acceleration[joint],
      limits.jerk[joint],
    );
    coming = position + (velocity + braking);
  }
  return Number.POSITIVE_INFINITY;
}
