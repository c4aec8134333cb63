import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BringupManifest, Ending } from "../../actors/bringup/manifest.ts";
import { RECORD_FILE } from "../record/format/layout.ts";
import { MANIFEST_FILE, readBringup } from "./manifest.ts";

/** What a bring-up's manifest says happened. Its paths begin with the folder as it was given. */
export interface BringupStory {
  /** Null while it runs, and after its supervisor was killed. */
  readonly ending: Ending | null;
  /** In order of time. */
  readonly failures: readonly { readonly node: string; readonly atMs: number; readonly why: string }[];
  /** For each node that was started more than once, for its own failure or another's. */
  readonly restarts: Readonly<Record<string, number>>;
  readonly permits: number;
  readonly logs: string;
  /** The folder of each runtime that left a record. */
  readonly records: readonly string[];
  /** The one that tells most: the last that had a permit, or else the last. */
  readonly record: string | null;
}

function recordsOf(
  folder: string,
  { nodes, permits }: BringupManifest,
): Pick<BringupStory, "records" | "record"> {
  const proofs = permits.flatMap(({ snapshot }) => snapshot);
  const runs = Object.entries(nodes).flatMap(([name, { lives }]) =>
    lives.flatMap(({ record, lifecycleEpoch }) => {
      if (record === null || !existsSync(join(folder, record, RECORD_FILE))) return [];
      const hadPermit = proofs.some(
        (proof) => proof.node === name && proof.lifecycleEpoch === lifecycleEpoch,
      );
      return { path: join(folder, record), hadPermit };
    }),
  );
  const telling = runs.findLast(({ hadPermit }) => hadPermit) ?? runs.at(-1);
  return { records: runs.map(({ path }) => path), record: telling?.path ?? null };
}

/** Null if the folder is not a bring-up's. */
export function explainBringup(folder: string): BringupStory | null {
  if (!existsSync(join(folder, MANIFEST_FILE))) return null;
  const manifest = readBringup(folder);
  const nodes = Object.entries(manifest.nodes);
  return {
    ending: manifest.ending,
    failures: nodes
      .flatMap(([node, { lives }]) => lives.flatMap(({ failure }) => (failure ? { node, ...failure } : [])))
      .sort((a, b) => a.atMs - b.atMs),
    restarts: Object.fromEntries(
      nodes.filter(([, { lives }]) => lives.length > 1).map(([name, { lives }]) => [name, lives.length - 1]),
    ),
    permits: manifest.permits.length,
    logs: join(folder, "logs"),
    ...recordsOf(folder, manifest),
  };
}
