import type { Work } from "../../work.ts";
import { Floors, PATH_TOLERANCE_M } from "./floors.ts";
import type { Pair } from "./pair.ts";
import type { PairList } from "./pairs.ts";
import type { Scene } from "./scene.ts";

const PATH_MARGIN_M = 0.001;

/** What a path keeps beyond what the gate asks. Of a touch's depth it takes only a part, to leave a touch. */
export function marginOf({ touch }: Pair): number {
  if (!touch) return PATH_MARGIN_M;
  // A deep touch is a loose arm's, whose slow commands stray further from a path that slides.
  return Math.max(Math.min(PATH_MARGIN_M, touch.depthM / 4), touch.depthM / 6);
}

/** The floors for a path from `start`. `roomM` is asked on top of the margin, as far as the start has it. */
export function* pathFloors(scene: Scene, list: PairList, start: Float64Array, roomM: number): Work<Floors> {
  const floors = new Floors(list, scene.limits.isGripper, PATH_TOLERANCE_M);
  for (const pair of list.pairs) {
    const leastM = pair.requiredM + marginOf(pair);
    const roomyM = leastM + (pair.touch ? 0 : roomM);
    const distanceM = pair.measureUnder(start, roomyM + PATH_TOLERANCE_M);
    const isRoomy = distanceM >= roomyM + PATH_TOLERANCE_M;
    floors.want(pair, isRoomy ? roomyM : Math.max(leastM, Math.min(roomyM, (leastM + distanceM) / 2)));
    if (!isRoomy) floors.startAt(pair, distanceM);
    if (scene.sliceIsOver) yield scene.takeSpent();
  }
  return floors;
}
