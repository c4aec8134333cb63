import { appendFileSync, createReadStream, existsSync } from "node:fs";
import { mkdir, readdir, rename, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { MIB, readBounded } from "../bounded-file.ts";
import { InputError, messageOf } from "../errors.ts";
import { isLock, lockFolder } from "./lock.ts";
import type { Plan } from "./plan.ts";
import { type RunResult, runResultSchema } from "./run-result.ts";

const PLAN_FILE = "plan.json";
const DRAFT_FILE = "plan.json.new";
export const RESULTS_FILE = "results.jsonl";
const MAX_PLAN_MIB = 64;
const MAX_LINE_MIB = 16;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function planIn(folder: string): unknown {
  const file = join(folder, PLAN_FILE);
  try {
    return parseJson(readBounded(file, MAX_PLAN_MIB).toString());
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}. Name a new folder.`);
  }
}

function checkSamePlan(folder: string, plan: Plan): void {
  const found = Object(planIn(folder));
  const wanted = Object.entries(JSON.parse(JSON.stringify(plan)));
  const [key] = wanted.find(([name, value]) => !isDeepStrictEqual(found[name], value)) ?? [];
  if (key === undefined) return;
  const part = key === "variants" ? "cells, parameters or duration" : `"${key}"`;
  throw new InputError(
    `${folder}: it holds a campaign with another plan, which differs in its ${part}. Repeat that campaign's command, or name a new folder.`,
  );
}

/** Writes the plan to a new folder, or makes sure that it is the one already there. */
async function settlePlan(folder: string, plan: Plan): Promise<void> {
  const names = await readdir(folder);
  if (names.includes(PLAN_FILE)) return checkSamePlan(folder, plan);
  if (names.some((name) => name !== DRAFT_FILE && !isLock(name)))
    throw new InputError(`${folder}: it has files in it, and no campaign. Name a new folder.`);
  await writeFile(join(folder, DRAFT_FILE), `${JSON.stringify(plan, null, 2)}\n`);
  await rename(join(folder, DRAFT_FILE), join(folder, PLAN_FILE));
}

/** Does the work with the folder locked, and the plan in it. */
export async function inFolder<Value>(
  folder: string,
  plan: Plan,
  work: () => Promise<Value>,
): Promise<Value> {
  await mkdir(folder, { recursive: true }).catch((error) => {
    throw new InputError(`${folder}: it cannot be made (${messageOf(error)}). Name another folder.`);
  });
  const unlock = lockFolder(folder);
  try {
    await settlePlan(folder, plan);
    return await work();
  } finally {
    unlock();
  }
}

function checkLine(line: string, place: string, schema: z.ZodType<RunResult>): RunResult {
  const { data } = schema.safeParse(parseJson(line));
  if (data) return data;
  throw new InputError(
    `${place}: this is no result of this campaign. Delete the line to play its run again.`,
  );
}

/** The results so far. A last line that a kill has torn is cut off, so its run is played again. */
export async function* recoverResults(folder: string, { runs }: Plan): AsyncIterable<RunResult> {
  const file = join(folder, RESULTS_FILE);
  if (!existsSync(file)) return;
  let [wholeBytes, readBytes] = [0, 0];
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    if (chunk.includes("\n")) wholeBytes = readBytes + chunk.lastIndexOf("\n") + 1;
    readBytes += chunk.length;
    if (readBytes - wholeBytes > MAX_LINE_MIB * MIB)
      throw new InputError(
        `${file}: it has a line of over ${MAX_LINE_MIB} MiB, which is no result. Delete that line.`,
      );
  }
  await truncate(file, wholeBytes);
  const schema = runResultSchema.refine(({ index }) => index < runs);
  let number = 0;
  for await (const line of createInterface({ input: createReadStream(file) }))
    yield checkLine(line, `${file}:${++number}`, schema);
}

export function appendResult(folder: string, result: RunResult): void {
  appendFileSync(join(folder, RESULTS_FILE), `${JSON.stringify(result)}\n`);
}
