import type { Cell } from "../../actors/cell/cell.ts";
import { brief } from "../../actors/numbers.ts";

/** `maxFollowingError` is usually chosen for hinges, and is a long way in metres. */
const MAX_SLIDE_STEP_M = 0.01;
/** Of a gripper's travel. */
const GRIPPER_SLACK = 0.1;

function isFar({ robot, limits, model }: Cell, joint: number, measured: number, target: number): boolean {
  const { gripper, sag } = robot.joints[limits.joints[joint]];
  if (!gripper) {
    const most = model.joints[joint].kind === "slide" ? MAX_SLIDE_STEP_M : Infinity;
    return Math.abs(measured - target) > Math.min(robot.maxFollowingError, most) + sag;
  }
  const opening = (at: number): number => (at - gripper.closed) / (gripper.open - gripper.closed);
  const shortBy = opening(measured) - opening(target);
  // A gripper that stops short of closing may have a part in it, and must go on squeezing.
  const mayGrip = shortBy > 0 && opening(measured) < 1 - GRIPPER_SLACK;
  return Math.abs(shortBy) > GRIPPER_SLACK && !mayGrip;
}

/** Why `first`, as the first position that a driver gets, would make an arm at `q` jump. */
export function jumpTo(cell: Cell, first: readonly number[], q: readonly number[]): string | null {
  const joint = first.findIndex((target, at) => isFar(cell, at, q[at], target));
  if (joint < 0) return null;
  return `${cell.limits.joints[joint]} has been moved to ${brief(q[joint])}, and would jump to ${brief(first[joint])}, where its commands start. Restart the executor and the run, to start from where the arm is.`;
}
