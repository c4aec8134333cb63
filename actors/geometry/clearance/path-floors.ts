import type { Work } from "../../work.ts";
import { Floors, PATH_TOLERANCE_M } from "./floors.ts";
import type { Pair } from "./pair.ts";
import type { PairList } from "./pairs.ts";
import type { Scene } from "./scene.ts";

const PATH_MARGIN_M = 0.001;
/** More than any check of a path asks beyond the clearance and the room: a bend aims at one and a half margins. */
const SPARE_M = 2 * PATH_MARGIN_M;

/** What a path keeps beyond what the gate asks. Of a touch's depth it takes only a part, to leave a touch. */
export function marginOf({ touch }: Pair): number {
  if (!touch) return PATH_MARGIN_M;
  // A deep touch is a loose arm's, whose slow commands stray further from a path that slides.
  return Math.max(Math.min(PATH_MARGIN_M, touch.depthM / 4), touch.depthM / 6);
}

/** The floors for one path. `roomM` is asked on top of the margin. A pair gets its floor once the path nears it. */
export class PathFloors extends Floors {
  constructor(
    private readonly scene: Scene,
    list: PairList,
    private readonly roomM = 0,
  ) {
    super(list, scene.limits.isGripper, PATH_TOLERANCE_M);
  }

  /** The pairs to check on the polyline from `points[first]` to `points[last]`. The others keep their floors. */
  near(points: readonly Float64Array[], first: number, last = first): readonly Pair[] {
    const pairs = this.list.crowd.along(points, first, last, this.roomM + SPARE_M);
    for (const pair of pairs) if (!this.knows(pair)) this.want(pair, this.roomyOf(pair));
    return this.withLowered(pairs);
  }

  /** Asks only for as much room and margin as the path's start has. */
  *startFrom(start: Float64Array): Work<void> {
    const { scene } = this;
    for (const pair of this.near([start], 0)) {
      const leastM = pair.requiredM + marginOf(pair);
      const roomyM = this.roomyOf(pair);
      const distanceM = pair.measureUnder(start, roomyM + PATH_TOLERANCE_M);
      if (!(distanceM >= roomyM + PATH_TOLERANCE_M)) {
        this.want(pair, Math.max(leastM, Math.min(roomyM, (leastM + distanceM) / 2)));
        this.startAt(pair, distanceM);
      }
      if (scene.sliceIsOver) yield scene.takeSpent();
    }
  }

  private roomyOf(pair: Pair): number {
    return pair.requiredM + marginOf(pair) + (pair.touch ? 0 : this.roomM);
  }
}
