import { existsSync } from "node:fs";
import { join } from "node:path";
import { type BringupManifest, MAX_MANIFEST_MIB } from "../../../actors/bringup/manifest.ts";
import { readBounded } from "../../bounded-file.ts";

// The judge shares types with the supervisor and no code, so that one mistake cannot hide in both.

export const MANIFEST = "bringup.json";
const JOURNAL = "bringup.journal";

type Tree = Record<string, unknown>;

const textOf = (file: string): string => readBounded(file, MAX_MANIFEST_MIB).toString();

function replayLine(manifest: Tree, line: string): void {
  const [path, value]: [string[], unknown] = JSON.parse(line);
  const own = (tree: Tree, key: string): Tree => Object.getOwnPropertyDescriptor(tree, key)?.value;
  const [parent, key] = [path.slice(0, -1).reduce(own, manifest), path[path.length - 1]];
  if (Array.isArray(parent) && !(Number(key) <= parent.length)) throw new Error("its journal skips an item");
  parent[key] = value;
}

/** A supervisor that is running, or was killed, has all but the start in its journal. */
export function readManifest(folder: string): BringupManifest {
  const manifest = JSON.parse(textOf(join(folder, MANIFEST)));
  if (manifest.version !== 1) throw new Error(`its version is ${manifest.version}, and not 1`);
  const journal = join(folder, JOURNAL);
  const lines = manifest.seal === null && existsSync(journal) ? textOf(journal) : "";
  for (const line of lines.split("\n").slice(0, -1)) replayLine(manifest, line);
  return manifest;
}
