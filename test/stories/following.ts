import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";

const cell = await loadCell("follow");
const quiet = await loadCell("follow", { overrides: { policy: { standIn: { noise: 0 } } } });
const { home } = cell.robot;
const PATH_MS = 3000;
/** 60% of the velocity limit. */
const PEAK_RADPS = 1.2;
const MAX_ERROR_RAD = 0.01;

const wave = (timeS: number, periodS: number) =>
  (PEAK_RADPS * periodS * (1 - Math.cos((2 * Math.PI * timeS) / periodS))) / (2 * Math.PI);

/** Minimum-jerk legs of a second each, which peak at 1.875 times their length. */
function legs(timeS: number, stops: number[]) {
  const leg = Math.min(2, Math.floor(timeS));
  const part = timeS - leg;
  return stops[leg] + (stops[leg + 1] - stops[leg]) * part ** 3 * (10 - 15 * part + 6 * part ** 2);
}

const STOPS = [
  [0, 0.64, 0, 0.64],
  [0, -0.4, 0.24, -0.2],
  [0, 0.3, -0.3, 0.1],
  [0, -0.64, -0.2, -0.7],
  [0, 0.1, -0.5, 0],
  [0, 0.5, 0.4, -0.2],
];

/** Offsets from home. Each reverses, and starts and ends at rest. */
export const SHAPES = {
  "a sine on one joint": (timeS, joint) => (joint === 0 ? wave(timeS, 2) : 0),
  "sines on all joints": (timeS, joint) => wave(timeS, [2, 1.2, 1.5, 6, 2, 3][joint]) * (-1) ** joint,
  "legs on one joint": (timeS, joint) => (joint === 0 ? legs(timeS, STOPS[0]) : 0),
  "legs on all joints": (timeS, joint) => legs(timeS, STOPS[joint]),
};

const distance = (a: readonly number[], b: readonly number[]) =>
  a.reduce((most, position, joint) => Math.max(most, Math.abs(position - b[joint])), 0);

/** The furthest that a position lies from the stretch of the path that is due within 200 ms of it. */
function worstError(table: number[][], positions: (readonly number[])[]) {
  let worst = 0;
  for (const [tick, position] of positions.entries()) {
    let least = distance(position, table[Math.min(PATH_MS, tick)]);
    const [first, last] = [Math.min(PATH_MS, Math.max(0, tick - 200)), Math.min(PATH_MS, tick + 200)];
    for (let ms = first; ms <= last && least > worst; ms++)
      least = Math.min(least, distance(position, table[ms]));
    worst = Math.max(worst, least);
  }
  return worst;
}

/** Times count from the first command that came from a chunk. */
export async function follow(shape, seed: number, noisy: boolean) {
  const path = (timeS: number) => home.map((at, joint) => at + shape(Math.min(timeS, PATH_MS / 1000), joint));
  const table = Array.from({ length: PATH_MS + 1 }, (_, ms) => path(ms / 1000));
  const used = noisy ? cell : quiet;
  const policy = standIn(used, { seed, path });
  const runtime = await createRuntime({ cell: used, robot: await simulate(used), policy, seed });
  const [commands, states] = [[], []];
  runtime.commands$.subscribe((command) => commands.push(command));
  runtime.states$.subscribe(({ q }) => states.push(q));
  await runtime.run({ durationS: 4 });
  const start = commands.findIndex(({ chunkId }) => chunkId !== null);
  const sent = commands.slice(start).map((command) => command.sent);
  const arrival = (positions) =>
    1 + positions.findLastIndex((q) => distance(q, table[PATH_MS]) > MAX_ERROR_RAD);
  const underWay = commands.slice(start + 1, start + arrival(sent));
  const pauses = underWay.filter(
    (command, tick) => command.chunkId === null || (tick > 50 && distance(command.sent, sent[tick]) === 0),
  );
  return {
    sentError: worstError(table, sent),
    measuredError: worstError(table, states.slice(start)),
    timeRatio: arrival(sent) / arrival(table),
    measuredTimeRatio: arrival(states.slice(start)) / arrival(table),
    pausedTicks: pauses.length,
  };
}
