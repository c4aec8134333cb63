import type { Finding } from "../../../machines/reasons.ts";
import type { Work } from "../../work.ts";
import { tooNear } from "./findings.ts";
import type { Floors } from "./floors.ts";
import { JointBox } from "./joint-box.ts";
import type { Pair } from "./pair.ts";
import type { PathFloors } from "./path-floors.ts";
import type { Scene } from "./scene.ts";
import { Walk } from "./walk.ts";

/** `index` is the first point that cannot be reached: the path is free up to the one before. */
export type PathFinding = Finding & { index: number };

/** Pairs that clear the box around this many segments are not walked along them. */
const BLOCK_SEGMENTS = 6;
/** A pair that is too near has its floor raised this often, as the gate would on every tick. */
const RATCHET_M = 0.004;
const MAX_RATCHETS = 256;

export function* sweep(
  scene: Scene,
  floors: PathFloors,
  points: readonly Float64Array[],
): Work<PathFinding | null> {
  const box = new JointBox(scene.limits.count);
  const walk = new Walk(floors, scene.limits.count);
  for (let first = 0; first < points.length - 1; first += BLOCK_SEGMENTS) {
    const last = Math.min(first + BLOCK_SEGMENTS, points.length - 1);
    box.surround(points, first, last);
    const near: Pair[] = [];
    for (const pair of floors.near(points, first, last)) {
      if (floors.isLowered(pair) || !pair.clears(box, points[(first + last) >> 1], floors.wanted(pair)))
        near.push(pair);
      if (scene.sliceIsOver) yield scene.takeSpent();
    }
    for (let index = first + 1; index <= last; index++) {
      for (const pair of near) {
        walk.begin(points[index - 1]);
        while (!walk.isOver) {
          stride(walk, pair, floors, points[index - 1], points[index]);
          if (scene.sliceIsOver) yield scene.takeSpent();
        }
        if (walk.finding) return { ...walk.finding, index };
      }
    }
  }
  return null;
}

function stride(walk: Walk, pair: Pair, floors: Floors, from: Float64Array, to: Float64Array): void {
  if (!floors.isLowered(pair)) {
    walk.advance(pair, from, to, 1);
    return;
  }
  pair.chain.measure(from, to);
  const { travelM } = pair.chain;
  if (!walk.advance(pair, from, to, Math.max(RATCHET_M / travelM, 1 / MAX_RATCHETS)) || travelM === 0) return;
  pair.measure(walk.reached);
  floors.follow(pair);
}

/** What keeps a path from ending at `goal`, whichever way it goes. */
export function* checkPoint(scene: Scene, floors: PathFloors, goal: Float64Array): Work<Finding | null> {
  for (const pair of floors.near([goal], 0)) {
    const floorM = floors.over(pair, goal, goal);
    const distanceM = pair.measureUnder(goal, floorM);
    if (distanceM < floorM) return tooNear(pair, distanceM, floors.wanted(pair));
    if (scene.sliceIsOver) yield scene.takeSpent();
  }
  return null;
}
