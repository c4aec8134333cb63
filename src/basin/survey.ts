import { Basin } from "../../actors/basin/basin.ts";
import { gridReach, mapBasin, type Verdict } from "../../actors/basin/map.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { MissionSettings } from "../../actors/cell/mission.ts";
import { InputError } from "../errors.ts";

export interface BasinSlice {
  readonly dyawRad: number;
  /** `cells[i][j]` is centred on `dxM[i]`, `dyM[j]` of the survey: `inside`, or why not. */
  readonly cells: readonly (readonly Verdict[])[];
}

export interface StationBasin {
  readonly station: string;
  readonly target: string;
  /** Whether a base that arrives with no error is inside. */
  readonly holdsStation: boolean;
  /** Of the cells that are centred within navigation's tolerance. */
  readonly insideShare: number;
  readonly slices: readonly BasinSlice[];
}

export interface BasinSurvey {
  readonly version: 1;
  readonly cell: string;
  readonly grid: { readonly stepM: number; readonly stepRad: number };
  readonly navigation: { readonly toleranceM: number; readonly toleranceRad: number };
  /** The cells' centres: ahead of the station, and to its left. */
  readonly dxM: readonly number[];
  readonly dyM: readonly number[];
  readonly stations: readonly StationBasin[];
}

function centres(reach: number, step: number): number[] {
  return Array.from({ length: 2 * reach + 1 }, (_, index) => Number(((index - reach) * step).toFixed(9)));
}

function surveyStation(
  cell: Cell,
  mission: MissionSettings,
  station: string,
  alongM: number[],
): StationBasin {
  const { toleranceM, toleranceRad } = mission.navigation;
  const { pose, target } = mission.stations[station];
  const [basin, reach] = [new Basin(cell, station), gridReach(mission)];
  const turnsRad = centres(reach[2], mission.basin.grid.stepRad);
  const slices = mapBasin(basin, reach).map((cells, k) => ({ dyawRad: turnsRad[k], cells }));
  const tolerated = slices
    .filter(({ dyawRad }) => Math.abs(dyawRad) <= toleranceRad)
    .flatMap(({ cells }) =>
      cells.flatMap((row, i) => row.filter((_, j) => Math.hypot(alongM[i], alongM[j]) <= toleranceM)),
    );
  const insideShare = tolerated.filter((verdict) => verdict === "inside").length / tolerated.length;
  return { station, target, holdsStation: basin.contains(pose), insideShare, slices };
}

/** Computes each station's capture basin, all over navigation's tolerance. */
export function surveyBasins(cell: Cell): BasinSurvey {
  const { mission } = cell;
  if (!mission)
    throw new InputError(
      `Cell "${cell.name}" has no stations, and so no capture basin. Give a cell with \`mission\`, such as deliver.`,
    );
  const { toleranceM, toleranceRad } = mission.navigation;
  const alongM = centres(gridReach(mission)[0], mission.basin.grid.stepM);
  return {
    version: 1,
    cell: cell.name,
    grid: { ...mission.basin.grid },
    navigation: { toleranceM, toleranceRad },
    dxM: alongM,
    dyM: [...alongM],
    stations: Object.keys(mission.stations).map((station) => surveyStation(cell, mission, station, alongM)),
  };
}
