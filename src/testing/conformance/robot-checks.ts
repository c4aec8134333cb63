import type { Cell } from "../../../actors/cell/cell.ts";
import { brief } from "../../../actors/numbers.ts";
import { FollowingWatch } from "../../../actors/safety/following.ts";
import { demand } from "../case.ts";
import type { RobotBench, Sample } from "./robot-bench.ts";

const WATCH_MS = 300;
const SETTLE_MS = 500;
/** How far each joint is moved beyond its sag, and the share of that by which it may miss. */
const TRAVEL = { hinge: 0.05, slide: 0.01 };
const MISS_SHARE = 0.2;
const SHORTEST_MOVE_S = 0.4;

export const allFinite = (values: ArrayLike<number> | undefined, length: number): boolean =>
  values?.length === length && Array.from(values).every(Number.isFinite);

function spreadsOf(samples: readonly Sample[]): number[] {
  return Array.from(samples[0].q, (_, joint) => {
    const positions = samples.map(({ q }) => q[joint]);
    return Math.max(...positions) - Math.min(...positions);
  });
}

export async function checkFirstState(bench: RobotBench, first: Sample): Promise<void> {
  const { home, rest, maxFollowingError } = bench.cell.robot;
  const isZeros = (q: ArrayLike<number> = [1]): boolean => Array.from(q).every((at) => at === 0);
  const advice = "Return null until there is a real state: the first one becomes the first command.";
  demand(!isZeros(first.q) || isZeros(home) || isZeros(rest), `The first state is all zeros. ${advice}`);
  const jump = Math.max(...spreadsOf([first, ...(await bench.watch(WATCH_MS))]));
  demand(!(jump > maxFollowingError), `The state jumped by ${brief(jump)} from the first. ${advice}`);
}

export async function checkWidth(bench: RobotBench, first: Sample): Promise<void> {
  const { joints } = bench.cell.limits;
  const problem = `\`q\` must be ${joints.length} finite numbers, for ${joints.join(", ")}.`;
  demand(allFinite(first.q, joints.length), problem);
  for (const { q } of await bench.watch(WATCH_MS)) demand(allFinite(q, joints.length), problem);
}

/** A real arm may rest a little past its limits. Degrees or encoder counts are far past them. */
export async function checkRange({ cell }: RobotBench, { q }: Sample): Promise<void> {
  const { joints, lower, upper } = cell.limits;
  for (const [joint, name] of joints.entries()) {
    const past = Math.max(lower[joint] - q[joint], q[joint] - upper[joint]);
    const problem = `${name} reads ${brief(q[joint])}, its range is ${brief(lower[joint])} to ${brief(upper[joint])}.`;
    demand(
      !(past > cell.robot.maxFollowingError),
      `${problem} Give radians and metres, in the cell's order.`,
    );
  }
}

function demandStamps(samples: readonly Sample[], key: "atMs" | "wrenchAtMs", cell: Cell): void {
  const stamps = samples.map((sample) => sample[key] ?? Number.NaN);
  for (const [tick, { nowMs }] of samples.entries()) {
    const isFresh = Math.abs(nowMs - stamps[tick]) <= cell.robot.maxStateAgeMs;
    demand(isFresh, `\`${key}\` was ${stamps[tick]} at ${brief(nowMs)} ms. Stamp on the clock of \`nowMs\`.`);
    demand(!(stamps[tick] < stamps[tick - 1]), `\`${key}\` went back at ${brief(nowMs)} ms.`);
  }
  demand(new Set(stamps).size > 1, `\`${key}\` never advanced.`);
}

export async function checkStamps(bench: RobotBench): Promise<void> {
  demandStamps(await bench.watch(WATCH_MS), "atMs", bench.cell);
}

/** By the median, since a busy machine delays any call now and then. */
export async function checkPromptness(bench: RobotBench): Promise<void> {
  const { rateHz, leaseTtlMs } = bench.cell.robot;
  await bench.watch(WATCH_MS);
  const tookMs = bench.tookMs.toSorted((a, b) => a - b);
  const [usualMs, worstMs] = [tookMs[tookMs.length >> 1], Math.max(...tookMs)];
  demand(
    usualMs < 1000 / rateHz,
    `A tick's calls usually take ${brief(usualMs)} ms, which is over a period.`,
  );
  demand(worstMs < leaseTtlMs, `A tick's calls took ${brief(worstMs)} ms, which outlasts a lease.`);
}

export async function checkArguments(bench: RobotBench): Promise<void> {
  await bench.watch(WATCH_MS);
  demand(!bench.mutated, "`write` changed the position that it was given. Work on a copy.");
}

/** Out and back along a minimum-jerk curve, inside the joint's limits and towards its further end. */
function* excursion({ limits, robot, model }: Cell, joint: number, from: number): Generator<number> {
  const room = [limits.lower[joint] - from, limits.upper[joint] - from];
  const further = room[1] > -room[0] ? room[1] : room[0];
  const wanted = TRAVEL[model.joints[joint].kind] + 2 * robot.joints[limits.joints[joint]].sag;
  const size = Math.min(wanted, Math.abs(further));
  const durationS = Math.max(
    SHORTEST_MOVE_S,
    (2 * size) / limits.velocity[joint],
    Math.sqrt((6 * size) / limits.acceleration[joint]),
    Math.cbrt((60 * size) / limits.jerk[joint]),
  );
  const ticks = Math.ceil(durationS * robot.rateHz);
  const dwell = Math.ceil((3 * robot.lagMs * robot.rateHz) / 1000);
  for (let tick = 1; tick <= 2 * ticks + dwell; tick++) {
    const part = Math.min(tick, ticks, 2 * ticks + dwell - tick) / ticks;
    yield from + Math.sign(further) * size * part ** 3 * (10 - 15 * part + 6 * part ** 2);
  }
}

/** One joint at a time, so that joints in the wrong order show. */
export async function checkFollowing(bench: RobotBench): Promise<void> {
  const { cell, position: start } = bench;
  const maxFollowingError = MISS_SHARE * Math.max(...cell.model.joints.map(({ kind }) => TRAVEL[kind]));
  const watch = new FollowingWatch({ ...cell, robot: { ...cell.robot, maxFollowingError } });
  for (const [joint, from] of start.entries()) {
    if (cell.limits.isGripper[joint]) continue;
    for (const at of excursion(cell, joint, from)) {
      const sent = Float64Array.from(bench.position);
      bench.position = start.with(joint, at);
      const finding = watch.check(Array.from((await bench.tick()).q), sent, 1);
      demand(!finding, `${finding?.message} Check the joints' order and units, \`robot.lagMs\` and \`sag\`.`);
      watch.advance(Float64Array.from(bench.position));
    }
  }
}

export async function checkHolding(bench: RobotBench): Promise<void> {
  const { robot, limits } = bench.cell;
  await bench.watch(SETTLE_MS + 3 * robot.lagMs);
  for (const [joint, spread] of spreadsOf(await bench.watch(SETTLE_MS)).entries()) {
    const problem = `${limits.joints[joint]} moved by ${brief(spread)} under a steady command`;
    demand(spread <= robot.stillTolerance, `${problem}, which is over \`robot.stillTolerance\`.`);
  }
}

export async function checkStop(bench: RobotBench, setStop: (on: boolean) => unknown): Promise<void> {
  for (const on of [false, true, false]) {
    await setStop(on);
    const last = (await bench.watch(bench.cell.robot.maxStateAgeMs)).at(-1);
    demand(
      Boolean(last?.stop) === on,
      `\`stop\` was ${last?.stop} with the stop input ${on ? "on" : "off"}.`,
    );
  }
}

export async function checkWrench(bench: RobotBench): Promise<void> {
  const samples = await bench.watch(WATCH_MS);
  for (const { wrench } of samples)
    demand(allFinite(wrench, 6), "The cell sets `robot.hasWrench`, so `wrench` must be six finite numbers.");
  demandStamps(samples, "wrenchAtMs", bench.cell);
}

export async function checkSightings(bench: RobotBench, first: Sample): Promise<void> {
  const { parts } = bench.cell.world;
  const samples = [
    first,
    ...(await bench.watch(2 * Math.max(...Object.values(parts).map((p) => p.maxAgeMs)))),
  ];
  const unseen = new Set(Object.keys(parts));
  for (const { sightings = [], nowMs } of samples) {
    for (const { part, atMs, pose } of sightings) {
      demand(Object.hasOwn(parts, part), `A sighting names "${part}", which is not in \`world.parts\`.`);
      demand(
        Math.abs(nowMs - atMs) <= parts[part].maxAgeMs,
        `A sighting of ${part} is not fresh on \`nowMs\`.`,
      );
      const isPose = allFinite(pose?.position, 3) && allFinite(pose?.quaternion, 4);
      demand(pose === null || isPose, `A sighting of ${part} needs a finite pose, or null.`);
      unseen.delete(part);
    }
  }
  demand(unseen.size === 0, `There was no sighting of ${[...unseen].join(", ")}.`);
}

export async function checkClosing({ robot }: RobotBench): Promise<void> {
  await robot.close?.();
  await robot.close?.();
}
