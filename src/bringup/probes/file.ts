import { type BigIntStats, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { NodeSettings } from "../../../actors/cell/bringup.ts";
import { type Look, MAX_EVIDENCE_BYTES, objectIn } from "./look.ts";

function statOf(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

const versionOf = (stats?: BigIntStats): string => `${stats?.ino} ${stats?.mtimeNs} ${stats?.size}`;

/** Make it before the process starts: the file as it is then never counts. */
export function watchFile(file: string, { role, evidence, once }: NodeSettings): Look {
  const leftOver = versionOf(statOf(file));
  const needsFields = Object.keys(evidence.schema).length > 0 || !["other", "dashboard"].includes(role);
  // Reading feedback again does not make it fresh.
  const isFeedback = !once && (role === "bridge" || role === "estimator");
  let reported = leftOver;
  return async () => {
    const stats = statOf(file);
    const version = versionOf(stats);
    if (!stats?.isFile()) throw new Error(`the file ${file}`);
    if (version === leftOver) throw new Error(`a new ${file}: the one there is from before it started`);
    if (isFeedback && version === reported) return null;
    const fields = stats.size <= MAX_EVIDENCE_BYTES ? objectIn(await readFile(file)) : null;
    if (!fields && needsFields)
      throw new Error(`a JSON object of at most ${MAX_EVIDENCE_BYTES / 1024} KiB in ${file}`);
    reported = version;
    return { file, ...fields };
  };
}
