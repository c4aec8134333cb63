import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { RobotModel } from "../../actors/geometry/model.ts";
import type { JointLimits } from "../../actors/motion/limits.ts";
import { Random } from "../../actors/random.ts";
import { distinctPose } from "../model/distinct-pose.ts";

const SAMPLES = 400;
const GAP_RAD = 0.35;
/** As shares of a joint's travel from its middle. The first joint faces roughly ahead. */
const REACH = { first: 0.25, others: 0.75 };
/** A pose counts as far from singular with this share of the best dexterity. */
const DEXTEROUS_SHARE = 0.5;

/** The volume that some vectors span, by Gram-Schmidt. */
function volumeOf([first, ...rest]: readonly number[][]): number {
  if (!first) return 1;
  const length = Math.hypot(...first);
  if (length < 1e-9) return 0;
  const across = rest.map((vector) => {
    const along = vector.reduce((sum, part, at) => sum + part * first[at], 0) / length ** 2;
    return vector.map((part, at) => part - along * first[at]);
  });
  return length * volumeOf(across);
}

/** Yoshikawa's measure, which is zero at a singularity. */
function dexterityAt(kinematics: Kinematics, pose: readonly number[], { isGripper }: JointLimits): number {
  const [jacobian, axes] = [new Float64Array(6 * pose.length), [0, 1, 2, 3, 4, 5]];
  kinematics.update(pose);
  kinematics.jacobian(jacobian);
  const columns = pose
    .map((_, joint) => axes.map((axis) => jacobian[axis * pose.length + joint]))
    .filter((column, joint) => !isGripper[joint] && column.some(Boolean));
  return volumeOf(columns.length > 6 ? axes.map((axis) => columns.map((column) => column[axis])) : columns);
}

/** Poses far from singular whose joints all differ, the least contorted first. */
export function naturalPoses(model: RobotModel, limits: JointLimits): number[][] {
  const [random, kinematics] = [new Random(0, "natural"), new Kinematics(model)];
  const reach = (joint: number): number => (joint === 0 ? REACH.first : REACH.others);
  const poses = Array.from({ length: SAMPLES }, () => distinctPose(limits, reach, GAP_RAD, random));
  const dexterities = poses.map((pose) => dexterityAt(kinematics, pose, limits));
  const enough = DEXTEROUS_SHARE * Math.max(...dexterities);
  const middle = limits.lower.map((least, joint) => (least + limits.upper[joint]) / 2);
  const contortion = (pose: number[]): number => Math.hypot(...pose.map((at, joint) => at - middle[joint]));
  return poses.filter((_, at) => dexterities[at] >= enough).sort((a, b) => contortion(a) - contortion(b));
}
