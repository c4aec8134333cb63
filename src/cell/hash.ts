import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import type { Cell } from "../../actors/cell/cell.ts";

/** Covers what the cell says and the model that it names, but not where any file lies. */
export function hashCell(cell: Omit<Cell, "hash" | "folder">): string {
  const content = {
    ...cell,
    // A prompt is left as it is, since a policy may read the two spellings of an accent differently.
    name: cell.name.normalize(),
    robot: { ...cell.robot, model: undefined },
    simulation: { ...cell.simulation, scene: undefined },
    extension: cell.extension && { name: cell.extension.name, version: cell.extension.version },
  };
  return createHash("sha256")
    .update(canonicalize(content) ?? "")
    .digest("hex");
}
