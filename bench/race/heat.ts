import { setTimeout as sleep } from "node:timers/promises";
import type { Cell } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { newFolder } from "../measure.ts";
import { Lane } from "./lane.ts";
import type { LerobotSettings, Peers } from "./peers.ts";
import type { Conditions } from "./policy.ts";
import { stageReins } from "./reins.ts";
import type { Score } from "./score.ts";
import { FRAME_MS } from "./task.ts";

/** Keeps the clients' starts, which are costly, apart. */
const STAGGER_MS = 60;

interface Entrant {
  readonly client: string;
  readonly lane: Lane;
  readonly periodMs: number;
  run(): Promise<void>;
}

export interface Run extends Score, Conditions {
  readonly client: string;
}

export function reinsName(cell: Cell): string {
  return `Reins at ${cell.robot.rateHz} Hz`;
}

/** Runs every client at every latency at once, so that all meet the same load. Reins runs once for each cell. */
export async function heat(
  peers: Peers,
  cells: readonly Cell[],
  best: ReadonlyMap<number, LerobotSettings>,
  { seed, faulty }: Omit<Conditions, "latencyMs">,
): Promise<Run[]> {
  const entrants: Entrant[] = [];
  const records: string[] = [];
  // Closing a runtime would hold up the other lanes, so each ticks on until all are over.
  const allOver = new AbortController();
  for (const [latencyMs, settings] of best) {
    const conditions = { latencyMs, seed, faulty };
    const open = (cell: Cell): Promise<Lane> => Lane.open(cell, conditions);
    const [lerobot, openpi] = [await open(cells[0]), await open(cells[0])];
    entrants.push(
      { client: "LeRobot", lane: lerobot, periodMs: FRAME_MS, run: () => peers.lerobot(lerobot, settings) },
      { client: "openpi", lane: openpi, periodMs: FRAME_MS, run: () => peers.openpi(openpi) },
    );
    for (const cell of cells) {
      const [lane, record] = [await open(cell), newFolder()];
      const run = await stageReins(lane, record);
      const periodMs = 1000 / cell.robot.rateHz;
      entrants.push({ client: reinsName(cell), lane, periodMs, run: () => run(allOver.signal) });
      records.push(record);
    }
  }
  const turns = entrants.map((entrant, place) => sleep(place * STAGGER_MS, entrant));
  const running = turns.map(async (turn) => (await turn).run());
  await Promise.all(turns.map(async (turn) => (await turn).lane.over()));
  allOver.abort();
  await Promise.all(running);
  const runs = entrants.map(({ client, lane, periodMs }) => ({
    client,
    ...lane.conditions,
    ...lane.finish(periodMs),
  }));
  for (const record of records) await judge(record, cells[0].folder);
  return runs;
}
