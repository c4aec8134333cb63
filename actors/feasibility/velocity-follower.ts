import type { ReasonCode } from "../../machines/reasons.ts";
import { Scene } from "../geometry/clearance/scene.ts";
import { ToolPoint } from "../geometry/clearance/tools.ts";
import type { RobotModel } from "../geometry/model.ts";
import { limitStep } from "../motion/limiter.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { MotionState } from "../motion/state.ts";
import { TOOL_SPEED_SHARE } from "./check-path.ts";

const RESPONSE_S = 0.06;
/** The share of a step over which the tools' speed is taken, so that it is the speed here. */
const PROBE = 1e-3;

/** Follows a joint velocity. It keeps no target position, so nothing can pull the arm back afterwards. */
export class VelocityFollower {
  private readonly tools: readonly ToolPoint[];
  private readonly ahead: Float64Array;
  private readonly wanted: Float64Array;

  constructor(
    model: RobotModel,
    private readonly limits: StepLimits,
  ) {
    this.tools = ToolPoint.allOf(new Scene(model, limits));
    this.ahead = new Float64Array(limits.count);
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
    const { ahead } = this;
    for (let joint = 0; joint < ahead.length; joint++)
      ahead[joint] = state.position[joint] + PROBE * velocity[joint];
    return Math.max(...this.tools.map((tool) => tool.stepM(state.position, ahead))) / PROBE;
  }
}
