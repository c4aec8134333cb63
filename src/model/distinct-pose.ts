import type { JointLimits } from "../../actors/motion/limits.ts";
import type { Random } from "../../actors/random.ts";

const DRAWS = 30;

/**
 * A pose whose arm joints are `gap` from zero and from each other, as far as their ranges allow. Near zero, every
 * order, unit and anchor gives the same numbers. Each joint is within its `reach` (0 to 1) of the middle of its range,
 * taking no range as more than a turn. Grippers are half open.
 */
export function distinctPose(
  { lower, upper, isGripper }: JointLimits,
  reach: (joint: number) => number,
  gap: number,
  random: Random,
): number[] {
  const taken = [0];
  const roomAt = (value: number): number => Math.min(gap, ...taken.map((other) => Math.abs(value - other)));
  return lower.map((least, joint) => {
    const middle = (least + upper[joint]) / 2;
    if (isGripper[joint]) return middle;
    const half = reach(joint) * Math.min(Math.PI, middle - least);
    const draws = Array.from({ length: DRAWS }, () => middle + random.uniform(-half, half));
    const value = draws.reduce((best, next) => (roomAt(next) > roomAt(best) ? next : best));
    taken.push(value);
    return value;
  });
}
