import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { scratch } from "../cli/reins.ts";

const CELLS = join(import.meta.dirname, "../../cells");
let made = 0;

// biome-ignore lint/suspicious/noExplicitAny: parsed YAML has no type.
function merged(base: any, over: any): any {
  if (typeof over !== "object" || Array.isArray(over) || !base) return over;
  return {
    ...base,
    ...Object.fromEntries(Object.keys(over).map((key) => [key, merged(base[key], over[key])])),
  };
}

/** Writes a cell file with pieces of YAML merged into it, as a user would paste them. */
function pastedInto(file: string, ...pieces: (string | null)[]): string {
  const cell = pieces.reduce(
    (base, piece) => merged(base, parse(piece ?? "{}")),
    parse(readFileSync(file, "utf8")),
  );
  const pasted = join(scratch, `cell-${made++}.yaml`);
  writeFileSync(pasted, stringify(cell));
  return pasted;
}

export const followWith = (...pieces: (string | null)[]) =>
  pastedInto(
    join(CELLS, "follow.yaml"),
    `robot: {model: ${join(CELLS, "models/bare/robot.xml")}}`,
    ...pieces,
  );
