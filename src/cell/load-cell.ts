import { dirname, resolve } from "node:path";
import type { Cell } from "../../actors/cell/cell.ts";
import { checkBasins } from "./checks/basin.ts";
import { checkCell } from "./checks/check-cell.ts";
import { requireSoundExtension } from "./checks/extension.ts";
import { Draft, type LoadOptions } from "./draft.ts";
import { DEFAULT_CELL, findCell } from "./find-cell.ts";
import { hashCell } from "./hash.ts";
import { jointLimits } from "./joint-limits.ts";
import { checkFile, readModel } from "./read-model.ts";
import { parseSettings } from "./schema/parse-settings.ts";
import { readYamlFile } from "./yaml/yaml-file.ts";

export type { LoadOptions } from "./draft.ts";

/** A replay gets its cell through JSON, which has no -0. The first run must see the same numbers. */
function asRecorded<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

/**
 * Reads and checks a cell, given as a YAML file or as the name of a ready one.
 * @throws InputError with one line for each mistake: its place, its cause and its fix.
 */
export async function loadCell(source: string = DEFAULT_CELL, options: LoadOptions = {}): Promise<Cell> {
  const { extension } = options;
  if (extension) requireSoundExtension(extension);
  const file = await readYamlFile(await findCell(source));
  const folder = dirname(resolve(file.name));
  const draft = new Draft(file, options);
  const settings = parseSettings(draft);
  const hostGuards = Object.keys(extension?.guards ?? {});
  const { model: read, problems: modelProblems } = await readModel(settings.robot, folder);
  // The checks index its hulls. The cell keeps the same objects, so that a run need not index them again.
  const model = read && asRecorded(read);
  const problems = [
    ...modelProblems,
    ...(await checkFile(["simulation", "scene"], settings.simulation.scene, folder)),
    ...checkCell(settings, { model, hostGuards, writtenJoints: file.keysAt(["robot", "joints"]) }),
  ];
  if (!model || problems.length > 0) throw draft.refusal(problems);
  const content = {
    ...settings,
    model,
    limits: jointLimits(settings.robot, model),
    extension: extension ? { name: extension.name, version: extension.version, guards: hostGuards } : null,
  };
  const emptyBasins = [...checkBasins(content)];
  if (emptyBasins.length > 0) throw draft.refusal(emptyBasins);
  return { ...asRecorded({ ...content, model: null, hash: hashCell(content), folder }), model };
}
