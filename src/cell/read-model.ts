import { resolve } from "node:path";
import type { CellSettings } from "../../actors/cell/cell.ts";
import type { RobotModel } from "../../actors/geometry/model.ts";
import { compileModel } from "../model/compile.ts";
import { namesOf } from "../model/fields.ts";
import { loadRobotModel } from "../model/load-model.ts";
import { loadMujoco } from "../model/mujoco.ts";
import { otherAccents } from "../suggest.ts";
import { isFile, readyFolder, similarFile } from "./find-cell.ts";
import { checkName, type Path, type Problem, type Problems, quoted } from "./problem.ts";

type Robot = CellSettings["robot"];
type Names = Record<"joint" | "body" | "site", string[]>;

async function fixForMissing(name: string, folder: string): Promise<string> {
  const meant = await similarFile(name.replaceAll("\\", "/"), folder);
  if (meant) return otherAccents(name, [meant]) ?? `Did you mean ${quoted(meant)}?`;
  if (name.startsWith("models/") && (await isFile(resolve(readyFolder(), name))))
    return `It is a ready cell's. Copy the folder ${resolve(readyFolder(), "models")} beside this file.`;
  return "Give its path from the cell file's folder.";
}

/** A problem if the cell names a file that is not there. */
export async function checkFile(path: Path, name: string | undefined, folder: string): Promise<Problem[]> {
  if (name === undefined || (await isFile(resolve(folder, name)))) return [];
  return [
    { path, message: `there is no file ${resolve(folder, name)}. ${await fixForMissing(name, folder)}` },
  ];
}

async function namesIn(file: string): Promise<Names> {
  const [mujoco, model] = await Promise.all([loadMujoco(), compileModel(file)]);
  try {
    const names = (kind: keyof Names): string[] => namesOf(mujoco, model, kind);
    return { joint: names("joint"), body: names("body").slice(1), site: names("site") };
  } finally {
    model.delete();
  }
}

function* checkOtherTools({ otherTools = [] }: Robot, frames: string[]): Problems {
  for (const [index, tool] of otherTools.entries())
    yield* checkName(["robot", "otherTools", index], tool, "link or site", frames);
}

function* checkModelNames(robot: Robot, names: Names): Problems {
  yield* checkName(["robot", "tool"], robot.tool, "link or site", [...names.site, ...names.body]);
  yield* checkOtherTools(robot, [...names.site, ...names.body]);
  for (const joint of Object.keys(robot.joints)) {
    for (const problem of checkName(["robot", "joints", joint], joint, "joint", names.joint)) {
      yield { ...problem, inKey: true };
    }
  }
  for (const [index, pair] of robot.mayTouch.entries()) {
    for (const [side, link] of pair.entries()) {
      yield* checkName(["robot", "mayTouch", index, side], link, "link", names.body);
    }
  }
}

/** The loader stops at the first fault. A second look at the model finds every wrong name, and its line. */
async function explainFailure(error: unknown, robot: Robot, file: string): Promise<Problem[]> {
  const names = await namesIn(file).catch(() => null);
  const wrongNames = names?.joint.length ? [...checkModelNames(robot, names)] : [];
  if (wrongNames.length > 0) return wrongNames;
  const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ");
  return [
    { path: ["robot", "model"], message: `${cause.replace(/\.?$/, ".")} Fix the model, or name another.` },
  ];
}

export async function readModel(
  robot: Robot,
  folder: string,
): Promise<{ model?: RobotModel; problems: Problem[] }> {
  const { tool, otherTools, mayTouch } = robot;
  const joints = Object.keys(robot.joints);
  const problems = await checkFile(["robot", "model"], robot.model, folder);
  if (problems.length > 0 || joints.length === 0) return { problems };
  const file = resolve(folder, robot.model);
  try {
    const model = await loadRobotModel({ file, tool, joints, mayTouch });
    const wrongTools = [...checkOtherTools(robot, Object.keys(model.frames))];
    if (wrongTools.length > 0) return { problems: wrongTools };
    return { model: otherTools ? { ...model, otherTools } : model, problems: [] };
  } catch (error) {
    return { problems: await explainFailure(error, robot, file) };
  }
}
