import type { Finding, ReasonCode } from "../../../machines/reasons.ts";
import type { Kinematics } from "../../geometry/kinematics.ts";
import { FIRST_STIFFNESS, NO_DEMAND } from "../../motion/demands.ts";
import type { MotionState } from "../../motion/state.ts";
import type { StatePacket } from "../../packets.ts";

/** What a law is asked for besides the pose. The contact owner changes it in place, and the law bounds it. */
export class Demand {
  /** What the tool should exert on the world, about the tool point, in the base frame. */
  readonly wrench = new Float64Array(6);
  /** Of the cell's stiffness, for each axis of the law's frame. From 0 to 1. */
  readonly stiffnessShare = new Float64Array(6).fill(1);
  /** Of the cell's damping. The energy monitor raises it above 1. */
  dampingScale = 1;

  /** A step's wrench and stiffness. Null asks for nothing. */
  take(demand: readonly number[] | null): void {
    const asked = demand ?? NO_DEMAND;
    for (let axis = 0; axis < 6; axis++) {
      this.wrench[axis] = asked[axis];
      this.stiffnessShare[axis] = asked[FIRST_STIFFNESS + axis];
    }
  }
}

/** How a tool's linear motion answers to a force, along the z axis of the law's frame. */
export interface Spring {
  readonly stiffnessNPerM: number;
  readonly dampingNsPerM: number;
  readonly maxOffsetM: number;
}

/** Turns feasibility's reference and the wrench into one tick's command. */
export interface Law {
  /** Where the arm is meant to be: the reference, and what the tool has yielded. It is inside the joint limits. */
  readonly next: Float64Array;
  /** For a torque-controlled arm: each joint's torque, without gravity's. Null leaves the joint servo to follow `next`. */
  readonly effort: Float64Array | null;
  readonly spring: Spring;
  /** At the arm's pose in the last step. */
  readonly kinematics: Kinematics;
  /** Where the reference put the tool in the last step. */
  readonly referenceM: Float64Array;
  /** Into the surface and in the base frame, if a force is regulated. */
  readonly forceAxis: Float64Array | null;
  /** How far the reference, or a force that is to be held, asked the tool to go along its axis in the last step. */
  readonly referenceAdvanceM: number;
  /** Whether one of the law's bounds held the last step back. */
  readonly saturated: boolean;
  /** In the law's spring and mass. */
  readonly storedJ: number;
  /** The work that the moving reference, the demand and changes of stiffness did on the law in the last step. */
  readonly suppliedJ: number;
  /** Why the law cannot go on, such as a contact frame that has proved wrong. */
  readonly finding: Finding | null;
  /** Whether a regulated force has settled at its target. */
  readonly forceHeld: boolean;
  /** Takes over from the last command with no bump. */
  restartFrom(sent: MotionState): void;
  /** `wrench` is the world's on the tool, in the tool's frame. Returns the binding limit. */
  step(
    sent: MotionState,
    reference: readonly number[],
    state: StatePacket,
    wrench: Float64Array,
    demand: Demand,
  ): ReasonCode | null;
}
