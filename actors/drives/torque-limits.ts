import type { Cell } from "../cell/cell.ts";
import { ROUNDING_MARGIN } from "../motion/limits.ts";
import type { ServoGains } from "./hold.ts";

/** What each arm joint needs under torque commands. */
export const TORQUE_KEYS = ["torque", "torqueRate", "stiffness", "damping"] as const;

/** A torque arm's settings as joint vectors. All are zero for a gripper. */
export interface TorqueLimits extends ServoGains {
  readonly torque: Float64Array;
  /** The most that a torque changes in one tick. */
  readonly step: Float64Array;
}

export function torqueLimitsOf({ robot, limits }: Cell): TorqueLimits {
  const [torque, rate, stiffness, damping] = TORQUE_KEYS.map((key) =>
    Float64Array.from(limits.joints, (name, joint) =>
      limits.isGripper[joint] ? 0 : (robot.joints[name][key] ?? 0),
    ),
  );
  const step = rate.map((perS) => (perS * (1 - ROUNDING_MARGIN)) / robot.rateHz);
  return { torque, step, stiffness, damping };
}
