import type { CellSettings } from "../../actors/cell/cell.ts";
import type { RobotModel } from "../../actors/geometry/model.ts";
import type { JointLimits } from "../../actors/motion/limits.ts";

/** The cell's range for each joint, or else the model's, widened just enough to hold the rest pose. */
export function jointLimits(robot: CellSettings["robot"], model: RobotModel): JointLimits {
  const joints = Object.values(robot.joints);
  const bounds = (side: "lower" | "upper", widest: (...values: number[]) => number): number[] =>
    joints.map((joint, index) => {
      const bound = joint[side] ?? model.joints[index][side] ?? Number.NaN;
      return widest(bound, robot.rest?.[index] ?? bound);
    });
  return {
    joints: Object.keys(robot.joints),
    lower: bounds("lower", Math.min),
    upper: bounds("upper", Math.max),
    velocity: joints.map((joint) => joint.velocity),
    acceleration: joints.map((joint) => joint.acceleration),
    jerk: joints.map((joint) => joint.jerk),
    isGripper: joints.map((joint) => joint.gripper !== undefined),
  };
}
