import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import { Random } from "../../../actors/random.ts";
import { distinctPose } from "../../model/distinct-pose.ts";
import { Geometry } from "../motion/geometry.ts";

const PROBES = 2;
const ATTEMPTS = 300;
const GAP_RAD = 0.4;
const REACH = 0.75;

/** Free poses at which conventions give different numbers. Fewer if the cell is cramped. Grippers stay as at `start`. */
export function probePoses(cell: Cell, skill: Skill, card: Card, start: readonly number[]): number[][] {
  const [geometry, random] = [new Geometry(cell, skill), new Random(0, "probes")];
  geometry.enter(card);
  const poses: number[][] = [];
  for (let attempt = 0; attempt < ATTEMPTS && poses.length < PROBES; attempt++) {
    const pose = distinctPose(cell.limits, () => REACH, GAP_RAD, random).map((value, joint) =>
      cell.limits.isGripper[joint] ? start[joint] : value,
    );
    if ([...geometry.tooNear(Float64Array.from(pose))].length === 0) poses.push(pose);
  }
  return poses;
}
