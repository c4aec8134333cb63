import type { Cell } from "../../../actors/cell/cell.ts";
import type { Gap } from "./gaps.ts";

/** How far past the model's range an arm may be found, and still count as folded. */
const MAX_OVERRUN = { hinge: 0.5, slide: 0.05 };
/** How near the rest pose each joint must be for its distances to be allowed. */
const NEAR = { hinge: 0.6, slide: 0.1 };
const TAUGHT_SLACK_M = 0.0006;
/** A rest that was found is one reading of a sagging arm. */
const FOUND_SLACK_M = 0.01;

/** Whether the model calls this pose impossible, and the cell's own limits have nothing against it. */
export function isFolded({ limits, model }: Cell, gaps: readonly Gap[], q: readonly number[]): boolean {
  const overruns = model.joints.flatMap((joint, index) => {
    const side = q[index] < limits.lower[index] ? "lower" : q[index] > limits.upper[index] ? "upper" : null;
    if (!side || limits.isGripper[index]) return [];
    const bound = limits[side][index];
    return [{ isExcused: joint[side] === bound && Math.abs(q[index] - bound) <= MAX_OVERRUN[joint.kind] }];
  });
  if (overruns.length > 0) return overruns.every(({ isExcused }) => isExcused);
  return gaps.some((gap) => gap.kind === "self" && gap.measure(q) < gap.clearanceM);
}

/** Near the rest pose, two things may be as close as any of their shapes are at it. */
export class RestAllowance {
  private readonly leastM = new Map<Gap, number>();

  constructor(
    private readonly cell: Cell,
    gaps: readonly Gap[],
    private readonly rest: readonly number[],
    wasFound: boolean,
  ) {
    const solid = gaps.filter(({ kind }) => kind === "self" || kind === "obstacle");
    const keyOf = ({ kind, mover, other }: Gap): string => JSON.stringify([kind, mover, other]);
    const nearestM = new Map<string, number>();
    for (const gap of solid)
      nearestM.set(keyOf(gap), Math.min(gap.measure(rest), nearestM.get(keyOf(gap)) ?? Infinity));
    for (const gap of solid) {
      const restM = nearestM.get(keyOf(gap)) ?? Infinity;
      const slackM = wasFound && gap.kind === "self" ? FOUND_SLACK_M : TAUGHT_SLACK_M;
      if (restM < gap.clearanceM) this.leastM.set(gap, restM - slackM);
    }
  }

  allows(gap: Gap, q: readonly number[], distanceM: number): boolean {
    const { isGripper } = this.cell.limits;
    return (
      distanceM >= (this.leastM.get(gap) ?? Infinity) &&
      gap.joints.every(
        ({ source, kind }) => isGripper[source] || Math.abs(q[source] - this.rest[source]) <= NEAR[kind],
      )
    );
  }
}
