import type { Finding } from "../../machines/reasons.ts";
import type { Vec3 } from "../geometry/model.ts";
import { brief } from "../numbers.ts";
import { finish, type Work } from "../work.ts";
import { Capture, type Miss, type ModelledCell } from "./capture.ts";
import { errorFrom, poseWith } from "./pose-error.ts";

/** From a grid cell's index to its corners'. */
export const CORNERS: readonly Vec3[] = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [
  bits & 1,
  (bits >> 1) & 1,
  bits >> 2,
]);

/**
 * A station's capture basin: the errors of the base (dx ahead, dy to the left, dyaw) from which the arm can do
 * its work there. It is made of the grid's cells whose eight corners all pass. Cell 0, 0, 0 is centred on the station.
 */
export class Basin {
  /** The grid's spacing along dx, dy and dyaw. */
  private readonly steps: Vec3;
  private readonly pose: Vec3;
  private readonly capture: Capture;

  constructor(
    cell: ModelledCell,
    readonly station: string,
  ) {
    const { mission } = cell;
    if (!mission || !Object.hasOwn(mission.stations, station))
      throw new Error(`The cell has no station "${station}".`);
    const { grid } = mission.basin;
    this.steps = [grid.stepM, grid.stepM, grid.stepRad];
    this.pose = mission.stations[station].pose;
    this.capture = new Capture(cell, mission.basin, mission.stations[station]);
  }

  /** `basePose` starts with x, y and yaw in the map. This takes milliseconds: on a tick, use `judge`. */
  contains(basePose: ArrayLike<number>): boolean {
    return finish(this.judge(basePose)) === null;
  }

  /** Null inside the basin. */
  *judge(basePose: ArrayLike<number>): Work<Finding | null> {
    const miss = yield* this.tryAround(basePose);
    if (!miss) return null;
    const [dx, dy, dyaw] = errorFrom(this.pose, basePose).map(brief);
    const message = `${this.station}: the base is off by ${dx} m, ${dy} m and ${dyaw} rad, outside the capture basin: there or within a grid step, ${miss.finding.message}.`;
    return { ...miss.finding, code: "OUTSIDE_BASIN", subject: this.station, message };
  }

  /** The pose itself is tried as well as its cell's corners, so that nothing can hide between them. */
  *tryAround(basePose: ArrayLike<number>): Work<Miss | null> {
    const [i, j, k] = errorFrom(this.pose, basePose).map((value, axis) =>
      Math.round(value / this.steps[axis]),
    );
    let miss = yield* this.capture.tryFrom(basePose);
    for (const [di, dj, dk] of CORNERS) miss ??= yield* this.tryCorner([i + di, j + dj, k + dk]);
    return miss;
  }

  /** The lowest corner of the grid cell with this index. */
  tryCorner([i, j, k]: Vec3): Work<Miss | null> {
    const [dx, dy, dyaw] = this.steps;
    return this.capture.tryFrom(poseWith(this.pose, [(i - 0.5) * dx, (j - 0.5) * dy, (k - 0.5) * dyaw]));
  }
}
