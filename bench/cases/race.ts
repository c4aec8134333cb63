import { atMost, type Result } from "../measure.ts";
import { bestSettings } from "../race/best-settings.ts";
import { heat, type Run, reinsName } from "../race/heat.ts";
import { type LerobotSettings, Peers } from "../race/peers.ts";
import { ACTION_RATE_HZ, so101 } from "../race/task.ts";

// The closed loop against LeRobot's and openpi's clients. docs/peers.md gives the method.

const CLEAN_SEEDS = [1, 2, 3];
const FAULTY_SEEDS = [4, 5];

const cells = [await so101(), await so101({ robot: { rateHz: ACTION_RATE_HZ } })];
const OURS = cells.map(reinsName);
const CLIENTS = [...OURS, "LeRobot", "openpi"];

type Figure = (run: Run) => number;

const runsOf = (runs: readonly Run[], name: string): Run[] => runs.filter(({ client }) => client === name);
const sum = (runs: readonly Run[], figure: Figure): number => runs.reduce((all, run) => all + figure(run), 0);
const mean = (runs: readonly Run[], figure: Figure): number => sum(runs, figure) / runs.length;
/** A run of ours that did not finish makes its mean NaN, which meets no target. */
const timeS: Figure = ({ timeMs }) => (timeMs ?? Number.NaN) / 1000;

function listed(runs: readonly Run[], describe: (own: Run[]) => string): string {
  return CLIENTS.map((name) => `${name}: ${describe(runsOf(runs, name))}`).join("; ");
}

function cleanResults(
  latencyMs: number,
  { aggregate, threshold }: LerobotSettings,
  all: readonly Run[],
): Result[] {
  // Now and then LeRobot's receiving thread dies of a race of its own. That is not held against its means.
  const runs = all.filter(({ client, timeMs }) => timeMs !== null || OURS.includes(client));
  const ours = (figure: Figure): number => Math.max(...OURS.map((name) => mean(runsOf(runs, name), figure)));
  const theirs = (figure: Figure): number => mean(runsOf(runs, "LeRobot"), figure);
  const means = (figure: Figure, digits: number, unit: string): string =>
    listed(runs, (own) => `${mean(own, figure).toFixed(digits)} ${unit}`);
  const idleMs: Figure = (run) => run.idleMs;
  const seamPeak: Figure = (run) => run.seamPeak;
  const peaks = `At seams, ${means(seamPeak, 1, "rad/s²")}. Anywhere, ${means((run) => run.peak, 1, "rad/s²")}. The gripper, ${means((run) => run.gripperPeak, 1, "rad/s²")}`;
  const at = `At ${latencyMs} ms,`;
  return [
    // A difference, since LeRobot is often never idle.
    atMost(`${at} ms idle beyond LeRobot's`, ours(idleMs) - theirs(idleMs), 0, means(idleMs, 0, "ms")),
    atMost(`${at} peak acceleration at seams / LeRobot's`, ours(seamPeak) / theirs(seamPeak), 0.5, peaks),
    atMost(
      `${at} time to finish / LeRobot's`,
      ours(timeS) / theirs(timeS),
      1.05,
      `${means(timeS, 2, "s")}. LeRobot had ${aggregate} and ${threshold}. Peers' runs left out as unfinished: ${all.length - runs.length}`,
    ),
  ];
}

function faultyResults(runs: readonly Run[]): Result[] {
  const ours = runs.filter(({ client }) => OURS.includes(client));
  const progress = (own: Run[]): string => {
    const done = own.filter(({ timeMs }) => timeMs !== null);
    const [commands, faults] = [sum(own, (run) => run.commands), sum(own, (run) => run.faults)];
    return `${sum(own, (run) => run.stale)} of ${commands} commands after ${faults} faults, with ${done.length} of ${own.length} runs done in a mean of ${mean(done, timeS).toFixed(1)} s`;
  };
  const breaches = (own: Run[]): string =>
    `${sum(own, (run) => run.notFinite)} not finite, ${sum(own, (run) => run.outOfRange)} out of range, ${sum(own, (run) => run.tooFast)} too fast`;
  const stale = sum(ours, (run) => run.stale);
  const outOfLimit = sum(ours, (run) => run.notFinite + run.outOfRange + run.tooFast);
  // A robot that never moves sends nothing bad either.
  const allDone = ours.every(({ timeMs }) => timeMs !== null);
  return [
    atMost("With bad chunks, stale commands", stale, 0, listed(runs, progress)),
    atMost("With bad chunks, out-of-limit commands", outOfLimit, 0, listed(runs, breaches)),
  ].map((result) => ({ ...result, met: result.met && allDone }));
}

const peers = await Peers.open();
const best = await bestSettings(peers, cells[0]);
const [clean, faulty]: Run[][] = [[], []];
for (const seed of CLEAN_SEEDS) clean.push(...(await heat(peers, cells, best, { seed, faulty: false })));
for (const seed of FAULTY_SEEDS) faulty.push(...(await heat(peers, cells, best, { seed, faulty: true })));
peers.close();

const byLatency = [...best].flatMap(([latencyMs, settings]) =>
  cleanResults(
    latencyMs,
    settings,
    clean.filter((run) => run.latencyMs === latencyMs),
  ),
);
console.log(JSON.stringify([...byLatency, ...faultyResults(faulty)]));
