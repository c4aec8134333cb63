import type { Work } from "../work.ts";
import type { Denoiser } from "./denoise.ts";
import type { StepLimits } from "./limits.ts";
import { Path } from "./path.ts";
import type { Route } from "./route.ts";

/**
 * The spline for a route: smoothed if it is a policy's, and clamped to the joints' range.
 * `present` is where the playing path has got to, if there is one.
 */
export function* fitPath(
  route: Route,
  limits: StepLimits,
  denoiser: Denoiser,
  present: Float64Array | null,
): Work<Path> {
  const path = new Path(route);
  const smoothed = route.kind === "policy" ? limits.armJoints : [];
  const noise: number[] = [];
  for (const joint of smoothed) {
    noise[joint] = yield* denoiser.denoise(path, joint);
    yield 3 + path.count / 30;
  }
  if (present) catchUpOrigin(path, smoothed, present);
  for (let joint = 0; joint < limits.count; joint++) {
    if (smoothed.includes(joint)) sharpen(path, joint, noise[joint]);
    clampToRange(path, joint, limits);
    yield 1 + path.count / 60;
  }
  return path;
}

/**
 * An observation trails the commands by the servo's lag and sag, which puts a kink before action 0 that
 * would slow every seam. So the first point moves towards where the actions come from, as far as the
 * commands have already gone.
 */
function catchUpOrigin(path: Path, joints: readonly number[], present: Float64Array): void {
  if (path.end < 3) return;
  const { points } = path;
  const kinks = joints.map((joint) => path.bendAt(2, joint) - path.bendAt(1, joint));
  const covered = kinks.reduce((sum, kink, at) => sum + kink * (present[joints[at]] - points[joints[at]]), 0);
  if (covered <= 0) return;
  const share = Math.min(1, covered / kinks.reduce((sum, kink) => sum + kink * kink, 0));
  for (const [at, joint] of joints.entries()) points[joint] += share * kinks[at];
}

/**
 * A spline passes inside its control points by a sixth of their bend, so they are moved out by as much.
 * Only a bend that both neighbours share counts: correcting a step or a corner would make it ring.
 * Nor does the part of a bend that may be noise.
 */
function sharpen(path: Path, joint: number, noise: number): void {
  let here = path.bendAt(1, joint);
  let before = path.bendAt(2, joint);
  for (let knot = 1; knot < path.end && path.end > 2; knot++) {
    const after = knot + 1 < path.end ? path.bendAt(knot + 1, joint) : before;
    const side = Math.sign(here);
    const shared = Math.max(0, Math.min(side * here, 2 * side * before, 2 * side * after) - 2 * noise);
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
