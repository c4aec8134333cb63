import { Epa } from "./epa.ts";
import type { Gap } from "./gap.ts";
import { Gjk } from "./gjk.ts";

/** Finds signed distances. It holds only scratch space, so one serves any number of pairs. */
export class DistanceSolver {
  private readonly gjk = new Gjk();
  private readonly epa = new Epa();

  /** Narrows a gap's bounds to the signed distance at its `transform`. */
  solve(gap: Gap): void {
    if (!this.gjk.search(gap)) this.epa.search(gap);
  }
}
