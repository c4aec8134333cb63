import type { Cell } from "../../../actors/cell/cell.ts";
import { jointLimits } from "../../cell/joint-limits.ts";
import { asYaml } from "../remark.ts";
import type { Change } from "./propose.ts";

type Tree = Record<string | number, unknown>;

function write(root: object, [path, value]: Change): void {
  let tree = root as Tree;
  for (const key of path.slice(0, -1)) {
    tree[key] ??= {};
    tree = tree[key] as Tree;
  }
  tree[path[path.length - 1]] = value;
}

/** One change for each setting. Where cards need different values, the one that passes them all. */
export function settled(changes: Iterable<Change>): Change[] {
  const bySetting = new Map<string, Change>();
  for (const [path, value] of changes) {
    const key = JSON.stringify(path);
    const earlier = bySetting.get(key)?.[1];
    const loosest = path.at(-1) === "lower" ? Math.min : Math.max;
    bySetting.set(key, [path, typeof earlier === "number" ? loosest(earlier, value as number) : value]);
  }
  return [...bySetting.values()];
}

export function changed(cell: Cell, changes: readonly Change[]): Cell {
  const copy = structuredClone(cell);
  for (const change of changes) write(copy, change);
  return { ...copy, limits: jointLimits(copy.robot, copy.model) };
}

/** A joint that changes is given whole, so that its line can replace one that is an alias. */
export function changesAsYaml(cell: Cell, changes: readonly Change[]): string {
  const tree = {};
  const onCards: string[] = [];
  for (const [name, { velocity, acceleration, jerk, lower, upper, sag }] of Object.entries(
    cell.robot.joints,
  )) {
    if (changes.some(([path]) => path[1] === "joints" && path[2] === name))
      write(tree, [
        ["robot", "joints", name],
        { lower, upper, velocity, acceleration, jerk, sag: sag || undefined },
      ]);
  }
  for (const [path, value] of changes) {
    if (path[2] !== "cards") write(tree, [path, value]);
    else {
      const card = cell.skills[path[1]].cards[path[3] as number].name;
      onCards.push(`# In skills.${path[1]}, on the card ${card}, set ${path.slice(4).join(".")}: ${value}`);
    }
  }
  return [...(onCards.length < changes.length ? [asYaml(tree)] : []), ...onCards].join("\n");
}
