import { createHash } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import canonicalize from "canonicalize";
import type { ModelSource } from "../model/source.ts";
import type { Kit } from "./plan.ts";

export function hashOf(data: unknown): string {
  return createHash("sha256")
    .update(canonicalize(data) ?? "")
    .digest("hex");
}

/** Covers the content of the files, but not where they lie. */
export function hashScene({ xml, files }: ModelSource): string {
  const hash = createHash("sha256").update(xml);
  for (const content of files.values()) hash.update(content);
  return hash.digest("hex");
}

export function packKit(kit: Kit): Buffer {
  return serialize(kit);
}

export function unpackKit(bytes: Uint8Array): Kit {
  return deserialize(bytes);
}
