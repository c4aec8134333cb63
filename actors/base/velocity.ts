import type { BaseSettings } from "../cell/base.ts";
import type { BaseVelocity } from "../ports.ts";

export type BaseLimits = Pick<
  BaseSettings,
  "speedMps" | "yawRateRadps" | "accelerationMps2" | "yawAccelerationRadps2"
>;

export const ZERO: BaseVelocity = [0, 0, 0];
/** What rounding may add to a share of a limit. */
export const SLACK = 1 + 1e-9;

export function isZero(velocity: BaseVelocity): boolean {
  return velocity[0] === 0 && velocity[1] === 0 && velocity[2] === 0;
}

/** How many times its speed limits a velocity is. */
export function shareOfLimits([vx, , yawRate]: BaseVelocity, limits: BaseLimits): number {
  return Math.max(Math.abs(vx) / limits.speedMps, Math.abs(yawRate) / limits.yawRateRadps);
}

/** One period's change, or `to` itself once that is in reach. Both axes arrive together, so a stop keeps its curve. */
export function stepTowards(
  from: BaseVelocity,
  to: BaseVelocity,
  limits: BaseLimits,
  periodS: number,
): BaseVelocity {
  const [dvx, dYawRate] = [to[0] - from[0], to[2] - from[2]];
  const neededS = Math.max(
    Math.abs(dvx) / limits.accelerationMps2,
    Math.abs(dYawRate) / limits.yawAccelerationRadps2,
  );
  if (neededS <= periodS * SLACK) return to;
  const share = periodS / neededS;
  return [from[0] + share * dvx, 0, from[2] + share * dYawRate];
}
