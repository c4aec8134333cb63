import type { Work } from "../work.ts";
import type { Denoiser } from "./denoise.ts";
import type { StepLimits } from "./limits.ts";
import { Path } from "./path.ts";
import type { Route } from "./route.ts";

/** The spline for a route: smoothed if it is a policy's, and clamped to the joints' range. */
export function* fitPath(route: Route, limits: StepLimits, denoiser: Denoiser): Work<Path> {
  const path = new Path(route);
  for (let joint = 0; joint < limits.count; joint++) {
    if (route.kind === "policy" && !limits.isGripper[joint]) {
      yield* denoiser.denoise(path, joint);
      sharpen(path, joint);
    }
    clampToRange(path, joint, limits);
    yield 3 + path.count / 25;
  }
  return path;
}

/**
 * A spline passes inside its control points by a sixth of their bend, so they are moved out by as much.
 * Only a bend that both neighbours share counts: correcting a step or a corner would make it ring.
 */
function sharpen(path: Path, joint: number): void {
  let here = path.bendAt(1, joint);
  let before = path.bendAt(2, joint);
  for (let knot = 1; knot < path.end && path.end > 2; knot++) {
    const after = knot + 1 < path.end ? path.bendAt(knot + 1, joint) : before;
    const side = Math.sign(here);
    const shared = Math.max(0, Math.min(side * here, 2 * side * before, 2 * side * after));
    path.points[knot * path.width + joint] -= (side * shared) / 6;
    before = here;
    here = after;
  }
}

/** An arm joint that rests outside its range may stay as far out as it is. */
function clampToRange(path: Path, joint: number, limits: StepLimits): void {
  const { points, raw, width } = path;
  const isGripper = limits.isGripper[joint];
  const lower = isGripper ? limits.lower[joint] : Math.min(limits.lower[joint], raw[joint]);
  const upper = isGripper ? limits.upper[joint] : Math.max(limits.upper[joint], raw[joint]);
  let distance = 0;
  for (let at = joint; at < points.length; at += width) {
    distance = Math.max(distance, raw[at] - upper, lower - raw[at]);
    points[at] = Math.max(lower, Math.min(upper, points[at]));
  }
  if (!isGripper && distance > (path.clampedBy?.distance ?? 0)) path.clampedBy = { joint, distance };
}
