import type { MissionSettings } from "../cell/mission.ts";
import type { Vec3 } from "../geometry/model.ts";
import { finish } from "../work.ts";
import { type Basin, CORNERS } from "./basin.ts";
import { BASIN_CAUSES, type BasinCause } from "./capture.ts";

export type Verdict = BasinCause | "inside";

/** How many cells the grid has on each side of the station's own, along dx, dy and dyaw. */
export function gridReach({ basin: { grid }, navigation }: MissionSettings): Vec3 {
  const along = Math.round(navigation.toleranceM / grid.stepM + 0.5);
  return [along, along, Math.round(navigation.toleranceRad / grid.stepRad)];
}

function indices(reach: number): number[] {
  return Array.from({ length: 2 * reach + 1 }, (_, index) => index - reach);
}

/** Each cell's verdict, by dyaw, dx and dy, all rising. A cell gets the first cause that any corner has. */
export function mapBasin(basin: Basin, reach: Vec3): Verdict[][][] {
  const corners = new Map<string, BasinCause | null>();
  const causeAt = (corner: Vec3): BasinCause | null => {
    const key = corner.join();
    if (!corners.has(key)) corners.set(key, finish(basin.tryCorner(corner))?.cause ?? null);
    return corners.get(key) ?? null;
  };
  const verdictOf = (i: number, j: number, k: number): Verdict => {
    const causes = CORNERS.map(([di, dj, dk]) => causeAt([i + di, j + dj, k + dk]));
    return BASIN_CAUSES.find((cause) => causes.includes(cause)) ?? "inside";
  };
  const [ahead, left, turns] = reach.map(indices);
  return turns.map((k) => ahead.map((i) => left.map((j) => verdictOf(i, j, k))));
}
