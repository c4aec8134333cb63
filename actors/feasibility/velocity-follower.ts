import type { ReasonCode } from "../../machines/reasons.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { RobotModel } from "../geometry/model.ts";
import { limitStep } from "../motion/limiter.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { MotionState } from "../motion/state.ts";
import { TOOL_SPEED_SHARE } from "./check-path.ts";

const RESPONSE_S = 0.06;

/** Follows a joint velocity. It keeps no target position, so nothing can pull the arm back afterwards. */
export class VelocityFollower {
  private readonly kinematics: Kinematics;
  private readonly jacobian: Float64Array;
  private readonly wanted: Float64Array;

  constructor(
    model: RobotModel,
    private readonly limits: StepLimits,
  ) {
    this.kinematics = new Kinematics(model);
    this.jacobian = new Float64Array(6 * limits.count);
    this.wanted = new Float64Array(limits.count);
  }

  step(
    state: MotionState,
    velocity: readonly number[],
    toolSpeedMps: number,
    out: Float64Array,
  ): ReasonCode | null {
    const { limits, wanted } = this;
    // All joints slow by one factor, which keeps the direction.
    const byTool = (TOOL_SPEED_SHARE * toolSpeedMps * limits.periodS) / this.toolStep(state, velocity);
    const byJoint = Math.min(...velocity.map((rate, joint) => limits.velocity[joint] / Math.abs(rate)));
    const scale = Math.min(1, byTool, byJoint);
    const gain = Math.min(1, limits.periodS / RESPONSE_S);
    for (let joint = 0; joint < limits.count; joint++) {
      wanted[joint] = gain * (scale * velocity[joint] - state.velocity[joint]);
    }
    const binding = limitStep(state, limits, wanted, out);
    if (scale === 1) return binding;
    return byTool < byJoint ? "TOOL_SPEED_LIMIT" : "VELOCITY_LIMIT";
  }

  private toolStep(state: MotionState, velocity: readonly number[]): number {
    this.kinematics.update(state.position);
    this.kinematics.jacobian(this.jacobian);
    const along = (axis: number): number =>
      velocity.reduce((sum, rate, joint) => sum + rate * this.jacobian[axis * velocity.length + joint], 0);
    return Math.hypot(along(0), along(1), along(2));
  }
}
