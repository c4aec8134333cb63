import type { Cell } from "../../actors/cell/cell.ts";
import { hashCell } from "../cell/hash.ts";

/** The cell for a policy that is on no allowlist, with other cameras or none. It has its own hash. */
export function openToAll({ hash: _, folder, ...cell }: Cell, cameras: Cell["cameras"] = {}): Cell {
  const skills = Object.entries(cell.skills).map(([name, { checkpoint: _, configHash: __, ...skill }]) => [
    name,
    skill,
  ]);
  const { allow: __, ...policy } = cell.policy;
  const content = { ...cell, cameras, policy, skills: Object.fromEntries(skills) };
  return { ...content, hash: hashCell(content), folder };
}
