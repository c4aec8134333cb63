import { damageOf } from "../../errors.ts";
import { SEAL_METADATA } from "../format/layout.ts";
import type { Metadata } from "../format/mcap.ts";

// Why a record is incomplete, as sentences.

export const NO_SUMMARY = "The file has no summary.";

export function unreadableEnd(error: unknown): string {
  return `The file cannot be read to its end: ${damageOf(error)}.`;
}

export function damagedChunk(error: unknown): string {
  return `A damaged chunk was skipped: ${damageOf(error)}.`;
}

export interface Seal {
  readonly summary: object | null;
  readonly problem: string | null;
}

/** Null for other metadata. */
export function sealOf({ name, metadata }: Metadata): Seal | null {
  if (name !== SEAL_METADATA) return null;
  const repaired = metadata.has("repaired") ? `It is a repaired copy. ${metadata.get("repaired")}` : null;
  return {
    summary: JSON.parse(metadata.get("summary") ?? "null"),
    problem: metadata.has("lost") ? `Packets were lost during the run. ${metadata.get("lost")}` : repaired,
  };
}
