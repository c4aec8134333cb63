import type { ActionContract } from "../cell/actions.ts";
import type { CellSettings } from "../cell/cell.ts";
import { presetOf } from "./presets.ts";

type Robot = CellSettings["robot"];

/** A dimension that means nothing. */
export const IGNORED = "_";
/** Stands for the robot's tool frame, whatever the model calls it. */
export const TOOL = "tool";

export const WRENCH = "wrench";
/** Each stands for the axes that the contract declares under the same key. */
export const DEMANDS = [WRENCH, "stiffness"] as const;

export function demandNamed(contract: ActionContract, name: string): (typeof DEMANDS)[number] | undefined {
  return DEMANDS.find((demand) => demand === name && contract[demand]);
}

export function jointsOfKind({ joints }: Robot, kind: "arm" | "grippers"): string[] {
  return Object.keys(joints).filter((name) => (joints[name].gripper === undefined) === (kind === "arm"));
}

/** The joint that one of the policy's names stands for, if the robot has it. LeRobot adds `.pos` to its names. */
export function jointNamed(robot: Robot, { dimensions }: ActionContract, name: string): string | undefined {
  const declared = dimensions[name]?.joint;
  const candidates = declared === undefined ? [name, name.replace(/\.pos$/, "")] : [declared];
  return candidates.find((joint) => Object.hasOwn(robot.joints, joint));
}

/** The contract's names, in the policy's order. A wrench and a stiffness that it does not place come last. */
export function namesOf(robot: Robot, contract: ActionContract): readonly string[] {
  const names = motionNames(robot, contract);
  return [...names, ...DEMANDS.filter((demand) => contract[demand] && !names.includes(demand))];
}

function motionNames(robot: Robot, contract: ActionContract): readonly string[] {
  if (contract.names) return contract.names;
  const [arm, grippers] = [jointsOfKind(robot, "arm"), jointsOfKind(robot, "grippers")];
  if (contract.space === "cartesian") return contract.gripper ? [TOOL, ...grippers] : [TOOL];
  const { order } = presetOf(contract);
  if (!order) return Object.keys(robot.joints);
  return [...order].map((kind) => (kind === "g" ? grippers : arm).shift() ?? IGNORED);
}
