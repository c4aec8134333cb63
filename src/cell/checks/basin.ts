import { Basin } from "../../../actors/basin/basin.ts";
import type { ModelledCell } from "../../../actors/basin/capture.ts";
import { gridReach, mapBasin } from "../../../actors/basin/map.ts";
import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { MissionSettings } from "../../../actors/cell/mission.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { finish } from "../../../actors/work.ts";
import { checkName, type Problems } from "../problem.ts";
import { checkTouch } from "./touch.ts";
import { checkAngles } from "./world.ts";

const MAX_GRID_CELLS = 50_000;
const BASIN = ["mission", "basin"];

function* checkGrid(mission: MissionSettings): Problems {
  const count = gridReach(mission).reduce((product, reach) => product * (2 * reach + 1), 1);
  if (count <= MAX_GRID_CELLS) return;
  const message = `it takes ${count} cells to cover navigation's tolerance, and the limit is ${MAX_GRID_CELLS}. Take larger steps.`;
  yield { path: [...BASIN, "grid"], message };
}

function* checkBody({ base, world }: CellSettings): Problems {
  if (!base) return;
  yield* checkAngles(["base", "armAt"], base.armAt);
  for (const [name, body] of Object.entries(base.body)) {
    const path = ["base", "body", name];
    yield* checkAngles(path, body);
    if (Object.hasOwn(world.obstacles, name))
      yield { path, inKey: true, message: "one of world.obstacles has this name too. Rename either." };
  }
}

export function* checkBasinSettings(cell: CellSettings, model: RobotModel | undefined): Problems {
  const { mission, robot } = cell;
  yield* checkBody(cell);
  if (!mission) return;
  const { camera, pan } = mission.basin;
  yield* checkAngles([...BASIN, "camera"], camera);
  if (camera.rangeM[0] >= camera.rangeM[1])
    yield { path: [...BASIN, "camera", "rangeM"], message: "it is empty. Give the nearest distance first." };
  yield* checkName([...BASIN, "pan", "joint"], pan?.joint, "joint", Object.keys(robot.joints));
  yield* checkGrid(mission);
  for (const [name, station] of Object.entries(mission.stations)) {
    const path = ["mission", "stations", name];
    yield* checkName([...path, "target"], station.target, "frame", Object.keys(cell.world.frames));
    for (const problem of checkAngles(path, { rpyRad: [0, 0, station.pose[2]] }))
      yield { ...problem, path: [...path, "pose"] };
    yield* checkTouch({ cell, path, card: station }, model);
  }
}

/** For a cell with no other mistake. The whole grid is computed only where the station's own pose fails. */
export function* checkBasins(cell: ModelledCell): Problems {
  const { mission } = cell;
  if (!mission) return;
  for (const [name, { pose }] of Object.entries(mission.stations)) {
    const basin = new Basin(cell, name);
    const miss = finish(basin.tryAround(pose));
    if (!miss || mapBasin(basin, gridReach(mission)).flat(2).includes("inside")) continue;
    const message = `its capture basin is empty within navigation's tolerance. At the station, ${miss.finding.message}. Move the station or its target, or change mission.basin.`;
    yield { path: ["mission", "stations", name], message };
  }
}
