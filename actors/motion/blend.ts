import { DEMAND_WIDTH, demandAt, mixDemand } from "./demands.ts";
import type { Path } from "./path.ts";

/** The old path fades out over this long before it ends, so that its end leaves no step. */
const FADE_MS = 250;

/**
 * Averages the arm joints and demands of `path` with those of `old`, in place. `place` on the one and `oldPlace` on the
 * other are the same moment. The old path counts for at most `lifeMs` more. Returns the place up to which
 * it does, or null if they share no action that is still to come.
 */
export function blendPaths(
  path: Path,
  place: number,
  old: Path,
  oldPlace: number,
  lifeMs: number,
  weightOfNew: number,
  isGripper: readonly boolean[],
): number | null {
  const ratio = path.stepMs / old.stepMs;
  const oldEnd = Math.min(old.end, oldPlace + lifeMs / old.stepMs);
  const overlapMs = (oldEnd - oldPlace) * old.stepMs;
  const firstLive = Math.floor(place) + 1;
  if (firstLive > path.end || (firstLive - place) * path.stepMs >= overlapMs) return null;
  const oldPoint = new Float64Array(path.width);
  const oldDemand = new Float64Array(DEMAND_WIDTH);
  for (let knot = 0; knot <= path.end; knot++) {
    const there = oldPlace + (knot - place) * ratio;
    if (there >= oldEnd) break;
    const fade = Math.min(1, ((oldEnd - there) * old.stepMs) / Math.min(FADE_MS, overlapMs));
    const weightOfOld = (1 - weightOfNew) * fade * fade * (3 - 2 * fade);
    if (path.demands && old.demands && knot > 0 && there >= 0) {
      demandAt(old.demands, there, oldDemand);
      mixDemand(path.demands, knot - 1, oldDemand, weightOfOld);
    }
    old.positionAt(there, oldPoint);
    for (let joint = 0; joint < path.width; joint++) {
      if (isGripper[joint]) continue;
      const at = knot * path.width + joint;
      // Before the old path began, its straight extension could lead anywhere.
      const target = there < 0 ? path.points[at] : oldPoint[joint];
      path.points[at] += weightOfOld * (target - path.points[at]);
    }
  }
  return place + overlapMs / path.stepMs;
}
