import { randomUUID } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { z } from "zod";
import { readBounded } from "../bounded-file.ts";
import { InputError, messageOf } from "../errors.ts";

const MAX_MIB = 4;

/** A versioned kind of JSON file. */
export interface Format<Value> {
  readonly name: string;
  readonly schema: z.ZodType<Value>;
  /** How to get a good one. */
  readonly fix: string;
}

function parseAs<Value>({ name, schema, fix }: Format<Value>, data: unknown, place: string): Value {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  const cause = path[0] === "version" ? "this Reins reads only version 1" : message;
  throw new InputError(`${place} is no ${name} (${path.join(".") || "the whole"}: ${cause}). ${fix}`);
}

/** The file's JSON, not yet checked. */
export async function readJson({ name, fix }: Format<unknown>, file: string): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(readBounded(file, MAX_MIB)));
  } catch (error) {
    // The parser quotes the text, which would be a secret if a key file was given by mistake.
    const cause = error instanceof SyntaxError ? "it is not JSON in UTF-8" : messageOf(error);
    throw new InputError(`${file}: the ${name} cannot be read (${cause}). ${fix}`);
  }
}

/** Checks a value, or reads one from the file that is named. */
export async function load<Value>(format: Format<Value>, source: Value | string): Promise<Value> {
  if (typeof source !== "string") return parseAs(format, source, "What was given");
  return parseAs(format, await readJson(format, source), source);
}

/** Replaces the file in one step, so that no reader meets half of it. */
export async function writeJson(file: string, value: unknown): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draft, `${JSON.stringify(value, null, 2)}\n`);
    await rename(draft, file);
  } catch (error) {
    throw new InputError(`${file} cannot be written (${messageOf(error)}). Choose another place.`);
  }
}
