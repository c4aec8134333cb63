import { Kinematics } from "../../geometry/kinematics.ts";
import type { RobotModel } from "../../geometry/model.ts";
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
    const { kinematics, reference, jacobian, periodS, referenceVelocity } = this;
    const count = reference.position.length;
    kinematics.update(arm.position);
    kinematics.jacobian(jacobian);
    this.anchor.update(reference.position);
    this.measureOffset();
    rotateWrench(kinematics.toolRotation, wrench, this.sensed);
    reference.push(next);
    for (let row = 0; row < 6; row++) {
      let armStep = 0;
      let step = 0;
      let change = 0;
      for (let joint = 0; joint < count; joint++) {
        const entry = jacobian[row * count + joint];
        armStep += entry * arm.velocity[joint];
        step += entry * reference.velocity[joint];
        change += entry * reference.acceleration[joint];
      }
      this.velocity[row] = (armStep - step + change) / periodS;
      referenceVelocity[row] = step / periodS;
      this.referenceChange[row] = change / periodS;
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
