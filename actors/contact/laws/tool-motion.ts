import { Kinematics } from "../../geometry/kinematics.ts";
import type { RobotModel } from "../../geometry/model.ts";
import { twistOf } from "../../geometry/twist.ts";
import { subtract } from "../../geometry/vector.ts";
import type { StepLimits } from "../../motion/limits.ts";
import { MotionState } from "../../motion/state.ts";
import { rotateWrench } from "../vectors.ts";

/** The tool against its reference: about the tool point, in the base frame, with rates per second. */
export class ToolMotion {
  readonly kinematics: Kinematics;
  readonly jacobian: Float64Array;
  /** Feasibility's motion, without the yielding. */
  readonly reference: MotionState;
  /** From the reference to the tool. */
  readonly offset = new Float64Array(6);
  /** Of that offset. */
  readonly velocity = new Float64Array(6);
  readonly referenceVelocity = new Float64Array(6);
  /** What the reference's velocity gains in this tick. */
  readonly referenceChange = new Float64Array(6);
  /** The world's wrench on the tool. */
  readonly sensed = new Float64Array(6);
  referenceAdvanceM = 0;
  readonly anchor: Kinematics;
  readonly periodS: number;

  constructor(model: RobotModel, { count, periodS }: StepLimits) {
    this.kinematics = new Kinematics(model);
    this.anchor = new Kinematics(model);
    this.jacobian = new Float64Array(6 * count);
    this.reference = new MotionState(count);
    this.periodS = periodS;
  }

  restartFrom(sent: MotionState): void {
    this.reference.copyFrom(sent);
    this.referenceAdvanceM = 0;
  }

  /** Compares `arm` with the reference that it was last given, which then moves on to `next`. */
  update(arm: MotionState, next: ArrayLike<number>, wrench: Float64Array): void {
    const { kinematics, reference, jacobian, periodS, velocity, referenceVelocity, referenceChange } = this;
    kinematics.update(arm.position);
    kinematics.jacobian(jacobian);
    this.anchor.update(reference.position);
    this.measureOffset();
    rotateWrench(kinematics.toolRotation, wrench, this.sensed);
    reference.push(next);
    twistOf(jacobian, arm.velocity, velocity);
    twistOf(jacobian, reference.velocity, referenceVelocity);
    twistOf(jacobian, reference.acceleration, referenceChange);
    for (let row = 0; row < 6; row++) {
      velocity[row] = (velocity[row] - referenceVelocity[row] + referenceChange[row]) / periodS;
      referenceVelocity[row] /= periodS;
      referenceChange[row] /= periodS;
    }
    this.referenceAdvanceM = 0;
    for (let axis = 0; axis < 3; axis++)
      this.referenceAdvanceM += referenceVelocity[axis] * kinematics.toolRotation[3 * axis + 2] * periodS;
  }

  private measureOffset(): void {
    const { offset, kinematics, anchor } = this;
    subtract(kinematics.toolPosition, anchor.toolPosition, offset);
    const from = anchor.toolRotation;
    const to = kinematics.toolRotation;
    // The skew part of to·fromᵀ: the axis of the turn, times its sine.
    for (let axis = 0; axis < 3; axis++) {
      const a = 3 * ((axis + 1) % 3);
      const b = 3 * ((axis + 2) % 3);
      let sum = 0;
      for (let k = 0; k < 3; k++) sum += from[a + k] * to[b + k] - from[b + k] * to[a + k];
      offset[3 + axis] = sum / 2;
    }
  }
}
