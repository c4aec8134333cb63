import type { Kinematics } from "../../geometry/kinematics.ts";
import type { RobotModel } from "../../geometry/model.ts";
import type { StepLimits } from "../../motion/limits.ts";
import type { MotionState } from "../../motion/state.ts";
import type { StatePacket } from "../../packets.ts";
import { dot } from "../vectors.ts";
import type { Law, Spring } from "./law.ts";
import { ToolMotion } from "./tool-motion.ts";

/** Stiff position control: the reference goes out as it is, and only the contact chart minds the wrench. */
export class Guarded implements Law {
  readonly next: Float64Array;
  readonly effort = null;
  readonly spring: Spring = { stiffnessNPerM: Infinity, dampingNsPerM: Infinity, maxOffsetM: 0 };
  readonly kinematics: Kinematics;
  readonly saturated = false;
  readonly storedJ = 0;
  readonly forceAxis = null;
  readonly finding = null;
  readonly forceHeld = false;
  suppliedJ = 0;
  private readonly motion: ToolMotion;

  constructor(model: RobotModel, limits: StepLimits) {
    this.next = new Float64Array(limits.count);
    this.motion = new ToolMotion(model, limits);
    this.kinematics = this.motion.kinematics;
  }

  get referenceM(): Float64Array {
    return this.motion.anchor.toolPosition;
  }

  get referenceAdvanceM(): number {
    return this.motion.referenceAdvanceM;
  }

  restartFrom(sent: MotionState): void {
    this.motion.restartFrom(sent);
    this.suppliedJ = 0;
  }

  step(sent: MotionState, reference: readonly number[], _state: StatePacket, wrench: Float64Array): null {
    this.motion.update(sent, reference, wrench);
    const { sensed, referenceVelocity, periodS } = this.motion;
    this.suppliedJ = -(dot(sensed, referenceVelocity) + dot(sensed, referenceVelocity, 3)) * periodS;
    this.next.set(reference);
    return null;
  }
}
