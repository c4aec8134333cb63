import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { BringupManifest } from "../../../actors/bringup/manifest.ts";

// The judge shares types with the supervisor and no code, so that one mistake cannot hide in both.

export const MANIFEST = "bringup.json";
const JOURNAL = "bringup.journal";

type Tree = Record<string, unknown>;

function replayLine(manifest: Tree, line: string): void {
  const [path, value]: [string[], unknown] = JSON.parse(line);
  const own = (tree: Tree, key: string): Tree => Object.getOwnPropertyDescriptor(tree, key)?.value;
  path.slice(0, -1).reduce(own, manifest)[path[path.length - 1]] = value;
}

/** A supervisor that is running, or was killed, has all but the start in its journal. */
export function readManifest(folder: string): BringupManifest {
  const manifest = JSON.parse(readFileSync(join(folder, MANIFEST), "utf8"));
  if (manifest.version !== 1) throw new Error(`its version is ${manifest.version}, and not 1`);
  const journal = join(folder, JOURNAL);
  const lines = manifest.seal === null && existsSync(journal) ? readFileSync(journal, "utf8") : "";
  for (const line of lines.match(/.+\n/g) ?? []) replayLine(manifest, line);
  return manifest;
}
