import { length, scale, type Vector } from "../../geometry/vector.ts";

export function within(value: number, most: number): number {
  return Math.max(-most, Math.min(most, value));
}

/** Shortens `v` to `most`, and says whether it had to. */
export function shorten(v: Vector, most: number): boolean {
  const size = length(v);
  if (size <= most) return false;
  scale(v, most / size, v);
  return true;
}

/** Moves `v` towards `goal` by at most `most`, and says whether it fell short. */
export function slew(v: Vector, goal: Vector, most: number): boolean {
  const gap = Math.sqrt((goal[0] - v[0]) ** 2 + (goal[1] - v[1]) ** 2 + (goal[2] - v[2]) ** 2);
  const share = gap > most ? most / gap : 1;
  for (let axis = 0; axis < 3; axis++) v[axis] += share * (goal[axis] - v[axis]);
  return share < 1;
}
