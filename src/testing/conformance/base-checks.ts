import type { BaseSettings } from "../../../actors/cell/base.ts";
import { brief } from "../../../actors/numbers.ts";
import type { BaseReading, BaseVelocity } from "../../../actors/ports.ts";
import { demand } from "../case.ts";
import type { RobotBench, Sample } from "./robot-bench.ts";
import { allFinite } from "./robot-checks.ts";

const SETTLE_MS = 1000;
const MEASURE_MS = 500;
/** Of the command, by which the motion may miss it. */
const MISS_SHARE = 0.3;
const YAW_RATE_SHARE = 0.25;

function readingIn({ base, nowMs }: Sample, { cell }: RobotBench): BaseReading {
  demand(base, "The cell has a `base`, and `robot.base.read` gave no reading.");
  demand(allFinite(base.pose, 3), "The base's `pose` must be three finite numbers: x, y and yaw.");
  demand(
    allFinite(base.velocity, 3),
    "The base's `velocity` must be three finite numbers: vx, vy and yaw rate.",
  );
  const isFresh = Math.abs(nowMs - base.atMs) <= cell.robot.maxStateAgeMs;
  demand(
    isFresh,
    `The base's \`atMs\` was ${base.atMs} at ${brief(nowMs)} ms. Stamp on the clock of \`nowMs\`.`,
  );
  return base;
}

async function readingAfter(bench: RobotBench, forMs: number): Promise<BaseReading> {
  const readings = (await bench.watch(forMs)).map((sample) => readingIn(sample, bench));
  return readings[readings.length - 1];
}

/** The velocity that two poses show, in the frame of the first. */
function velocityBetween(from: BaseReading, to: BaseReading): BaseVelocity {
  const [dx, dy, turn] = to.pose.map((part, at) => part - from.pose[at]);
  const [cos, sin] = [Math.cos(from.pose[2]), Math.sin(from.pose[2])];
  const perS = 1000 / (to.atMs - from.atMs);
  const turnRad = Math.atan2(Math.sin(turn), Math.cos(turn));
  return [(cos * dx + sin * dy) * perS, (cos * dy - sin * dx) * perS, turnRad * perS];
}

async function checkMotion(bench: RobotBench, command: BaseVelocity, axis: 0 | 2): Promise<void> {
  const { stillBelowMps, stillBelowRadps } = bench.cell.base as BaseSettings;
  bench.baseVelocity = command;
  const [from, to] = [await readingAfter(bench, SETTLE_MS), await readingAfter(bench, MEASURE_MS)];
  for (const [what, velocity] of Object.entries({ pose: velocityBetween(from, to), velocity: to.velocity })) {
    const problem = `Told ${brief(command[axis])}, the base's \`${what}\` shows ${brief(velocity[axis])}.`;
    const isNear = Math.abs(velocity[axis] / command[axis] - 1) <= MISS_SHARE;
    demand(isNear, `${problem} Use m/s forwards and rad/s to the left, and the map's frame for the pose.`);
  }
  bench.baseVelocity = [0, 0, 0];
  const [vx, vy, yawRate] = (await readingAfter(bench, SETTLE_MS)).velocity;
  const rests = Math.hypot(vx, vy) <= stillBelowMps && Math.abs(yawRate) <= stillBelowRadps;
  demand(
    rests,
    `${SETTLE_MS} ms after zero, the base is not below \`stillBelowMps\` and \`stillBelowRadps\`.`,
  );
}

export async function checkReadings(bench: RobotBench): Promise<void> {
  await readingAfter(bench, MEASURE_MS);
}

export function checkDriving(bench: RobotBench): Promise<void> {
  return checkMotion(bench, [(bench.cell.base as BaseSettings).extendedSpeedMps, 0, 0], 0);
}

export function checkTurning(bench: RobotBench): Promise<void> {
  return checkMotion(bench, [0, 0, YAW_RATE_SHARE * (bench.cell.base as BaseSettings).yawRateRadps], 2);
}
