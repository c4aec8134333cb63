import type { Cell } from "../../src/index.ts";
import { Lane } from "./lane.ts";
import type { LerobotSettings, Peers } from "./peers.ts";
import type { Score } from "./score.ts";
import { FRAME_MS, LATENCIES_MS } from "./task.ts";

const AGGREGATES = ["weighted_average", "latest_only", "average", "conservative"];
/** A high threshold costs the most work, so each runs beside a low one. */
const THRESHOLD_PAIRS = [
  [0.3, 0.9],
  [0.5, 0.7],
];
/** Not one of the race's own. */
const SEED = 0;

interface Attempt extends Score {
  readonly latencyMs: number;
  readonly settings: LerobotSettings;
}

function byMerit(a: Attempt, b: Attempt): number {
  return (
    Number(a.timeMs === null) - Number(b.timeMs === null) || a.idleMs - b.idleMs || a.seamPeak - b.seamPeak
  );
}

/** Tries LeRobot's settings. At each latency, the best is the smoothest of those that finish with the least idle time. */
export async function bestSettings(peers: Peers, cell: Cell): Promise<Map<number, LerobotSettings>> {
  const attempt = async (latencyMs: number, settings: LerobotSettings): Promise<() => Attempt> => {
    const lane = await Lane.open(cell, { latencyMs, seed: SEED, faulty: false });
    await peers.lerobot(lane, settings);
    return () => ({ latencyMs, settings, ...lane.finish(FRAME_MS) });
  };
  const attempts: Attempt[] = [];
  for (const aggregate of AGGREGATES) {
    for (const thresholds of THRESHOLD_PAIRS) {
      const running = thresholds.flatMap((threshold) =>
        LATENCIES_MS.map((latencyMs) => attempt(latencyMs, { aggregate, threshold })),
      );
      for (const finish of await Promise.all(running)) attempts.push(finish());
    }
  }
  attempts.sort(byMerit);
  const bestAt = (ms: number): LerobotSettings =>
    attempts.filter(({ latencyMs }) => latencyMs === ms)[0].settings;
  return new Map(LATENCIES_MS.map((ms) => [ms, bestAt(ms)]));
}
