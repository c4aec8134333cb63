import type { Cell } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { newFolder } from "../measure.ts";
import { Lane } from "./lane.ts";
import type { LerobotSettings, Peers } from "./peers.ts";
import type { Conditions } from "./policy.ts";
import { stageReins } from "./reins.ts";
import type { Score } from "./score.ts";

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
  const starts: (() => Promise<Run>)[] = [];
  const records: string[] = [];
  for (const [latencyMs, settings] of best) {
    const conditions = { latencyMs, seed, faulty };
    const open = (cell = cells[0]): Promise<Lane> => Lane.open(cell, conditions);
    const enter = (client: string, run: () => Promise<Score>): number =>
      starts.push(async () => ({ client, ...conditions, ...(await run()) }));
    const [lerobot, openpi] = [await open(), await open()];
    for (const cell of cells) {
      const record = newFolder();
      records.push(record);
      enter(reinsName(cell), await stageReins(await open(cell), record));
    }
    enter("LeRobot", () => peers.lerobot(lerobot, settings));
    enter("openpi", () => peers.openpi(openpi));
  }
  const runs = await Promise.all(starts.map((start) => start()));
  for (const record of records) await judge(record, cells[0].folder);
  return runs;
}
