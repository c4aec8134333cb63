import type { CellSettings } from "../../../actors/cell/cell.ts";

// Each gives what to add to the cell, or nothing when the cell has it already.

export function missingGripper({ robot }: CellSettings): string | undefined {
  if (Object.values(robot.joints).some(({ gripper }) => gripper)) return undefined;
  return "needs a gripper. Give one of robot.joints a gripper key.";
}

export function missingWrench({ robot, contact }: CellSettings): string | undefined {
  const steps = [
    robot.hasWrench ? [] : "set robot.hasWrench to true",
    contact ? [] : "add a contact section",
  ].flat();
  if (steps.length === 0) return undefined;
  return `needs a wrench sensor and contact limits. To use it, ${steps.join(" and ")}.`;
}
