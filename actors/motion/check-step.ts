import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import { brakePosition } from "./brake.ts";
import { ROUNDING_MARGIN, type StepLimits } from "./limits.ts";
import type { MotionState } from "./state.ts";
import { stopIsFarInside, stopOverrun } from "./stop-range.ts";

/** Half the margin lets rounded commands through. The other half is for rounding in the stop from them. */
const TOLERANCE = 1 + ROUNDING_MARGIN / 2;

const RATES = {
  velocity: { code: "VELOCITY_LIMIT", order: 1 },
  acceleration: { code: "ACCELERATION_LIMIT", order: 2 },
  jerk: { code: "JERK_LIMIT", order: 3 },
} as const satisfies Record<string, { code: ReasonCode; order: number }>;

/** The first limit that sending `next`, or stopping from it, would break. A step of the stop itself passes. */
export function checkStep(state: MotionState, next: ArrayLike<number>, limits: StepLimits): Finding | null {
  for (let joint = 0; joint < limits.count; joint++) {
    if (!Number.isFinite(next[joint] - state.position[joint])) {
      const subject = limits.names[joint];
      const message = `${subject}: the step from ${state.position[joint]} to ${next[joint]} is not finite.`;
      return { code: "NON_FINITE", subject, value: next[joint], message };
    }
    const finding = checkRates(state, next, limits, joint) ?? checkRange(state, next, limits, joint);
    if (finding && next[joint] !== brakePosition(state, limits, joint)) return finding;
  }
  return null;
}

function checkRates(
  state: MotionState,
  next: ArrayLike<number>,
  limits: StepLimits,
  joint: number,
): Finding | null {
  const velocity = next[joint] - state.position[joint];
  const acceleration = velocity - state.velocity[joint];
  const jerk = acceleration - state.acceleration[joint];
  const maxVelocity = limits.velocity[joint] * TOLERANCE;
  const maxJerk = limits.jerk[joint];
  if (Math.abs(velocity) > maxVelocity) return rateFinding("velocity", velocity, limits, joint);
  if (Math.abs(acceleration) > limits.acceleration[joint] * TOLERANCE) {
    return rateFinding("acceleration", acceleration, limits, joint);
  }
  if (Math.abs(jerk) > maxJerk * TOLERANCE) return rateFinding("jerk", jerk, limits, joint);
  const rampTicks = Math.floor(Math.abs(acceleration) / maxJerk);
  const eventual =
    velocity + rampTicks * (acceleration - (Math.sign(acceleration) * maxJerk * (rampTicks + 1)) / 2);
  return Math.abs(eventual) > maxVelocity ? rateFinding("velocity", eventual, limits, joint) : null;
}

function rateFinding(rate: keyof typeof RATES, perTick: number, limits: StepLimits, joint: number): Finding {
  const { code, order } = RATES[rate];
  const toSi = limits.periodS ** -order;
  const subject = limits.names[joint];
  const value = Math.abs(perTick) * toSi;
  const bound = Number(((limits[rate][joint] * toSi) / (1 - ROUNDING_MARGIN)).toPrecision(12));
  const message = `${subject}: the ${rate} would reach ${value.toPrecision(6)}, the limit is ${bound}.`;
  return { code, subject, value, bound, message };
}

function checkRange(
  state: MotionState,
  next: ArrayLike<number>,
  limits: StepLimits,
  joint: number,
): Finding | null {
  // Stryker disable next-line ConditionalExpression: a shortcut, and the exact stop below agrees
  if (stopIsFarInside(state, next, joint, limits, limits)) return null;
  const overrun = stopOverrun(state, next, joint, limits, limits);
  if (overrun === 0) return null;
  const subject = limits.names[joint];
  // Stryker disable next-line EqualityOperator: it is not zero here
  const isAbove = overrun > 0;
  const bound = isAbove ? limits.upper[joint] : limits.lower[joint];
  const value = (isAbove ? Math.max : Math.min)(bound, state.position[joint]) + overrun;
  const message = `${subject}: a stop from this command would reach ${value.toPrecision(6)}, the limit is ${bound}.`;
  return { code: "POSITION_LIMIT", subject, value, bound, message };
}
