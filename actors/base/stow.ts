import type { Cell } from "../cell/cell.ts";

/** The first joint of `q` that is outside the stow pose, or -1. Grippers are not judged. */
export function jointOutOfStow({ base, limits }: Cell, q: ArrayLike<number>): number {
  if (!base) return -1;
  const { joints, toleranceRad } = base.stow;
  return joints.findIndex(
    (at, joint) => !limits.isGripper[joint] && !(Math.abs(q[joint] - at) <= toleranceRad),
  );
}
