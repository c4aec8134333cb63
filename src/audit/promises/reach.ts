import type { Cell } from "../../../actors/cell/cell.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import { seenFrom } from "../geometry/poses.ts";
import type { Scene } from "../geometry/scene.ts";

const STEPS = 150;
const PROBE = 1e-6;
const DAMPING = 1e-4;
const LONGEST_STEP = 0.3;
/** A turn counts as the way that it moves a point this far out. */
const LEVER_M = 0.1;

export interface Ranges {
  readonly lower: readonly number[];
  readonly upper: readonly number[];
}

const dot = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((sum, part, at) => sum + part * b[at], 0);

function missOf(scene: Scene, q: readonly number[], target: Pose): number[] {
  const { position, quaternion } = seenFrom(target, scene.toolPose(q));
  const [w, ...axis] = quaternion;
  return [...position, ...axis.map((part) => (w < 0 ? -2 : 2) * LEVER_M * part)];
}

/** The damped least-squares step, by Gauss-Jordan on its normal equations. */
function stepAgainst(miss: readonly number[], columns: readonly number[][]): number[] {
  let rows = columns.map((column, row) => [
    ...columns.map((other, at) => dot(column, other) + (at === row ? DAMPING : 0)),
    -dot(column, miss),
  ]);
  for (const pivot of columns.keys()) {
    const unit = rows[pivot].map((part) => part / rows[pivot][pivot]);
    rows = rows.map((row, at) => (at === pivot ? unit : row.map((part, k) => part - row[pivot] * unit[k])));
  }
  const step = rows.map((row) => row[columns.length]);
  return step.map((part) => part * Math.min(1, LONGEST_STEP / Math.hypot(...step)));
}

/** Whether MuJoCo's arm, from home and inside these ranges, gets its tool to a pose in the arm's frame. */
export function reaches(cell: Cell, scene: Scene, target: Pose, ranges: Ranges, withinM: number): boolean {
  let q = cell.robot.home;
  for (let count = 0; count < STEPS; count++) {
    const miss = missOf(scene, q, target);
    if (Math.hypot(...miss) <= withinM) return true;
    const columns = q.map((at, joint) =>
      missOf(scene, q.with(joint, at + PROBE), target).map((part, row) => (part - miss[row]) / PROBE),
    );
    const step = stepAgainst(miss, columns);
    q = q.map((at, joint) => Math.min(ranges.upper[joint], Math.max(ranges.lower[joint], at + step[joint])));
  }
  return false;
}
