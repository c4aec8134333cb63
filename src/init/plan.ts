import { cellSchema } from "../../actors/cell/cell.ts";
import { resolveWorld } from "../../actors/cell/resolve-world.ts";
import { jointLimits } from "../cell/joint-limits.ts";
import { choiceAmong, quoted } from "../cell/problem.ts";
import { fingerNames, gripperEnds, isGripper, pickTool } from "./anatomy.ts";
import { type Bridged, drivenSettings, matchJoints } from "./bridged.ts";
import { findHome, type Home } from "./home.ts";
import { type JointSettings, limitsFor, rangeOf, softened } from "./limits.ts";
import type { Scenery } from "./scenery.ts";
import type { Survey } from "./survey.ts";
import { tableHeightM } from "./table.ts";

/** All that is decided about a new cell. */
export interface Plan extends Home {
  readonly tool: string;
  readonly joints: Record<string, JointSettings>;
  readonly tableM: number | null;
  readonly scenery: Scenery;
  readonly fingers: readonly string[];
  /** Too weak to harm a table, and too loosely built to know where it is. */
  readonly isLight: boolean;
  readonly bridged: Bridged | null;
}

const LIGHT_ARM_KG = 2;

function jointSettings(
  file: string,
  { model, stated }: Survey,
  grippers: readonly boolean[],
  bridged: Bridged | null,
): Plan["joints"] {
  const driven = bridged && matchJoints(model.joints, bridged);
  const entries = model.joints.map((joint, index) => {
    const limits = limitsFor(joint, stated[index], grippers[index]);
    const soft = softened(file, joint, stated[index]);
    const drive = driven && drivenSettings(soft, driven[index]);
    const range = { ...rangeOf(soft), ...drive };
    const ends = grippers[index] && { gripper: gripperEnds(model, grippers, index, range) };
    return [joint.name, { ...limits, ...ends, ...drive }];
  });
  return Object.fromEntries(entries);
}

export function obstaclesOf({ tableM, scenery }: Pick<Plan, "tableM" | "scenery">): Scenery {
  return tableM === null ? scenery : { table: { shape: "plane", atM: [0, 0, tableM] }, ...scenery };
}

function homeOver(
  tableM: number | null,
  { model, poses, scenery }: Survey,
  joints: Plan["joints"],
): Home | null {
  const cell = cellSchema.parse({
    version: 1,
    name: "draft",
    robot: { model: "", tool: model.tool, joints, home: [] },
    world: { obstacles: obstaclesOf({ tableM, scenery }) },
  });
  return findHome(model, jointLimits(cell.robot, model), resolveWorld(cell), poses);
}

export function planCell(
  file: string,
  survey: Survey,
  wantedTool: string | undefined,
  bridged: Bridged | null,
): Plan {
  const { model, scenery } = survey;
  const grippers = model.joints.map((_, joint) => isGripper(model, joint));
  const tool = wantedTool ?? pickTool(model, grippers);
  if (!Object.hasOwn(model.frames, tool)) {
    const fix = choiceAmong(tool, Object.keys(model.frames));
    throw new Error(`${file}: there is no link or site ${quoted(tool)} to be the tool. ${fix}`);
  }
  const joints = jointSettings(file, survey, grippers, bridged);
  const isLight = survey.movingMassKg < LIGHT_ARM_KG;
  for (const tableM of new Set([tableHeightM(survey), null])) {
    const home = homeOver(tableM, { ...survey, model: { ...model, tool } }, joints);
    if (home)
      return {
        ...home,
        tool,
        joints,
        tableM,
        scenery,
        fingers: fingerNames(model, grippers),
        isLight,
        bridged,
      };
  }
  throw new Error(
    `${file}: in every pose that was tried, some links collide. Check the scale of the collision meshes, ` +
      "or list the links that touch by design in an SRDF beside the file, or under <contact><exclude>.",
  );
}
