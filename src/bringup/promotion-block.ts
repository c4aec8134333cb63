import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { MANIFEST_FILE, readBringup } from "./manifest.ts";

/** Why a run of bring-up `id` may not count towards a promotion, or null. `run` is a record or its folder. */
export function promotionBlockOf(run: string, id: string): string | null {
  const manifest = [".", "..", "../.."]
    .map((up) => resolve(run, up))
    .filter((folder) => existsSync(join(folder, MANIFEST_FILE)))
    .slice(0, 1)
    .map(readBringup)
    .find((each) => each.id === id);
  if (!manifest) return `That run was part of a bring-up, whose ${MANIFEST_FILE} is not with it.`;
  return manifest.seal === null ? "That run's bring-up was never sealed." : manifest.promotionBlocked;
}
