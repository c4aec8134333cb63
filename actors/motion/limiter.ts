import type { ReasonCode } from "../../machines/reasons.ts";
import { brakePosition, landingAcceleration } from "./brake.ts";
import { ROUNDING_MARGIN, type StepLimits } from "./limits.ts";
import type { MotionState } from "./state.ts";
import { type Range, stopIsFarInside, stopOverrun } from "./stop-range.ts";

/** A rate further over its limit than this is not rounding: the limit was lowered in mid-motion. */
const OVER_LIMIT = 1 + ROUNDING_MARGIN / 4;
const HALVINGS = 16;

/**
 * Writes the next position: per joint, that of the acceleration nearest the wanted one from which a stop
 * still fits every limit. Returns the binding limit. `range` may narrow the joints' own range.
 */
export function limitStep(
  state: MotionState,
  limits: StepLimits,
  wantedAcceleration: Float64Array,
  out: Float64Array,
  range: Range = limits,
): ReasonCode | null {
  let binding: ReasonCode | null = null;
  for (let joint = 0; joint < limits.count; joint++) {
    const rateLimit = limitRates(state, limits, wantedAcceleration, joint, out);
    binding ??= rateLimit;
    if (stopIsFarInside(state, out, joint, limits, range)) continue;
    if (limitPosition(state, limits, range, joint, out)) binding = "POSITION_LIMIT";
  }
  return binding;
}

function limitRates(
  state: MotionState,
  limits: StepLimits,
  wanted: Float64Array,
  joint: number,
  out: Float64Array,
): ReasonCode | null {
  const velocity = state.velocity[joint];
  const present = state.acceleration[joint];
  const maxVelocity = limits.velocity[joint];
  const maxAcceleration = limits.acceleration[joint];
  const jerk = limits.jerk[joint];
  let next = wanted[joint];
  const tooFast = Math.abs(velocity) > maxVelocity * OVER_LIMIT;
  if (tooFast || Math.abs(present) > maxAcceleration * OVER_LIMIT || Number.isNaN(next)) {
    out[joint] = brakePosition(state, limits, joint);
    return tooFast ? "VELOCITY_LIMIT" : Number.isNaN(next) ? "NON_FINITE" : "ACCELERATION_LIMIT";
  }
  let binding: ReasonCode | null = null;
  if (Math.abs(next) > maxAcceleration) {
    next = Math.sign(next) * maxAcceleration;
    binding = "ACCELERATION_LIMIT";
  }
  const side = next < 0 ? -1 : 1;
  const room = maxVelocity - side * velocity;
  // Ramping an acceleration down gains less velocity than this, so most ticks need no square root.
  if (side * next + (next * next) / (2 * jerk) > room) {
    const most = landingAcceleration(room, jerk);
    if (side * next > most) {
      next = side * most;
      binding = "VELOCITY_LIMIT";
    }
  }
  if (Math.abs(next - present) > jerk) {
    // On the ramp into the velocity limit, rounding alone can ask for a hair more jerk.
    if (Math.abs(next - present) > jerk * OVER_LIMIT) binding = "JERK_LIMIT";
    next = present + Math.sign(next - present) * jerk;
  }
  out[joint] = state.position[joint] + (velocity + next);
  return binding;
}

/** Moves `out[joint]` towards the brake, which is always safe, until its stop fits. True at a joint's own limit. */
function limitPosition(
  state: MotionState,
  limits: StepLimits,
  range: Range,
  joint: number,
  out: Float64Array,
): boolean {
  const overrun = stopOverrun(state, out, joint, limits, range);
  if (overrun === 0) return false;
  let unsafe = out[joint];
  let safe = brakePosition(state, limits, joint);
  for (let halving = 0; halving <= HALVINGS; halving++) {
    // The first try is next to the brake: once a joint is braking for a limit, nothing else fits.
    out[joint] = safe + (unsafe - safe) * (halving === 0 ? 2 ** -HALVINGS : 0.5);
    if (stopOverrun(state, out, joint, limits, range) === 0) safe = out[joint];
    else if (halving === 0) break;
    else unsafe = out[joint];
  }
  out[joint] = safe;
  return overrun > 0
    ? range.upper[joint] === limits.upper[joint]
    : range.lower[joint] === limits.lower[joint];
}
