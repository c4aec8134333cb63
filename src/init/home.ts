import type { Pair } from "../../actors/geometry/clearance/pair.ts";
import { PairList } from "../../actors/geometry/clearance/pairs.ts";
import { Scene } from "../../actors/geometry/clearance/scene.ts";
import type { RobotModel, World } from "../../actors/geometry/model.ts";
import { type JointLimits, StepLimits } from "../../actors/motion/limits.ts";
import { Random } from "../../actors/random.ts";
import { naturalPoses } from "./natural.ts";

export interface Home {
  readonly pose: number[];
  readonly mayTouch: [string, string][];
}

const SAMPLES = 200;
/** Links that are too near in this share of all poses touch by design. */
const BY_DESIGN_SHARE = 0.6;
/** A home keeps this share of each range to either side. */
const RANGE_MARGIN = 0.12;
/** Beyond the clearances, tried in turn: room from the table, and from other links. */
const ROOMS_M = [
  { COLLISION: 0.08, SELF_COLLISION: 0.01 },
  { COLLISION: 0.08, SELF_COLLISION: 0.002 },
  { COLLISION: 0.02, SELF_COLLISION: 0.002 },
  { COLLISION: 0.002, SELF_COLLISION: 0.002 },
  { COLLISION: 0.002, SELF_COLLISION: 0 },
];

/** A pose within `reach` (0 to 1) of the middle of every range, taking no range as more than a turn. */
function nearMiddle({ lower, upper }: JointLimits, reach: number, random: Random): number[] {
  return lower.map((least, joint) => {
    const half = Math.min(Math.PI, (upper[joint] - least) / 2);
    return (least + upper[joint]) / 2 + reach * random.uniform(-half, half);
  });
}

function linksOf({ other, moving }: Pair): string {
  return JSON.stringify([other.name, moving.name]);
}

function isNearer(pair: Pair, q: Float64Array, roomM: number): boolean {
  return pair.measureUnder(q, pair.requiredM + roomM) < pair.requiredM + roomM;
}

function touchingByDesign(pairs: readonly Pair[], limits: JointLimits): string[] {
  const random = new Random(0, "touching");
  const own = pairs.filter(({ code }) => code === "SELF_COLLISION");
  const counts = new Map<string, number>();
  for (let sample = 0; sample < SAMPLES; sample++) {
    const q = Float64Array.from(nearMiddle(limits, 1, random));
    for (const links of new Set(own.filter((pair) => isNearer(pair, q, 0)).map(linksOf)))
      counts.set(links, (counts.get(links) ?? 0) + 1);
  }
  return [...counts].filter(([, count]) => count >= BY_DESIGN_SHARE * SAMPLES).map(([links]) => links);
}

/** The preferred poses, then poses ever farther from the middle. All are well inside the limits, grippers half open. */
function candidates(limits: JointLimits, preferred: readonly number[][]): number[][] {
  const random = new Random(0, "home");
  const drawn = Array.from({ length: 2 * SAMPLES }, (_, sample) =>
    nearMiddle(limits, Math.min(1, sample / SAMPLES), random),
  );
  const [middle] = drawn;
  // Facing straight ahead costs nothing, unless that is what is in the way.
  const ahead = drawn.map((pose) => [middle[0], ...pose.slice(1)]);
  return [...preferred, ...ahead, ...drawn].map((pose) =>
    pose.map((value, joint) => {
      const [lower, upper] = [limits.lower[joint], limits.upper[joint]];
      const margin = RANGE_MARGIN * (upper - lower);
      const inside = Math.max(
        lower + margin,
        Math.min(upper - margin, limits.isGripper[joint] ? middle[joint] : value),
      );
      return Number(inside.toFixed(upper - lower > 1 ? 2 : 4)) + 0;
    }),
  );
}

/** Null if no pose is clear. */
export function findHome(
  model: RobotModel,
  limits: JointLimits,
  world: World,
  authored: readonly number[][],
): Home | null {
  const all = new PairList(new Scene(model, new StepLimits(limits, 1000)), world, undefined).pairs;
  const touching = touchingByDesign(all, limits);
  const pairs = all.filter((pair) => !touching.includes(linksOf(pair)));
  const poses = candidates(limits, [...authored, ...naturalPoses(model, limits)]);
  // Some pairs never part by much, such as a shoulder and the table. Each is asked for half of its best.
  const spread = poses.filter((_, index) => index % 20 === 0).map((pose) => Float64Array.from(pose));
  const mostRoomM = pairs.map(
    (pair) => Math.max(0, ...spread.map((q) => pair.measureUnder(q, 0.2) - pair.requiredM)) / 2,
  );
  for (const roomM of ROOMS_M) {
    const pose = poses.find((candidate) => {
      const q = Float64Array.from(candidate);
      return !pairs.some((pair, index) =>
        isNearer(
          pair,
          q,
          Math.min(mostRoomM[index], pair.code === "COLLISION" ? roomM.COLLISION : roomM.SELF_COLLISION),
        ),
      );
    });
    if (pose) return { pose, mayTouch: touching.map((links) => JSON.parse(links)) };
  }
  return null;
}
