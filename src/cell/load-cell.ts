import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { type Cell, cellSchema } from "../../actors/cell/cell.ts";
import type { Extension } from "../../actors/task/guards.ts";
import { InputError } from "../errors.ts";
import { loadRobotModel } from "../model/load-model.ts";
import { DEFAULT_CELL, findCell } from "./find-cell.ts";
import { hashCell } from "./hash.ts";
import { jointLimits } from "./joint-limits.ts";
import { applyOverrides } from "./overrides.ts";

export interface LoadOptions {
  readonly extension?: Extension;
  readonly overrides?: object;
}

export async function loadCell(source: string = DEFAULT_CELL, options: LoadOptions = {}): Promise<Cell> {
  const { extension, overrides = {} } = options;
  const file = await findCell(source);
  const written = parse(await readFile(file, "utf8"), { merge: true });
  const data = extension?.skills
    ? { ...written, skills: { ...extension.skills, ...written.skills } }
    : written;
  const parsed = cellSchema.safeParse(applyOverrides(data, overrides));
  if (!parsed.success) throw new InputError(`${file}: ${z.prettifyError(parsed.error)}`);
  const { robot } = parsed.data;
  const folder = dirname(resolve(file));
  const model = await loadRobotModel({
    ...robot,
    file: resolve(folder, robot.model),
    joints: Object.keys(robot.joints),
  });
  const content = {
    ...parsed.data,
    model,
    limits: jointLimits(robot, model),
    extension: extension
      ? { name: extension.name, version: extension.version, guards: Object.keys(extension.guards ?? {}) }
      : null,
  };
  return JSON.parse(JSON.stringify({ ...content, hash: hashCell(content), folder }));
}

export function cellJsonSchema(): object {
  return z.toJSONSchema(cellSchema, { io: "input" });
}
