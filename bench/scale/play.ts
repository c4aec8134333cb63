import { type Cell, createRuntime, loadCell, type Summary, simulate, standIn } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { newFolder, percentile } from "../measure.ts";
import { type Size, writeCell } from "./cells.ts";

const TICKS = 3000;
const ROUNDS = 3;

export interface Played {
  /** With recording, and the simulator's step. */
  readonly meanTickUs: number;
  readonly p99TickUs: number;
  /** The longest from a chunk's arrival to its verdict, on the run's clock. */
  readonly checkMs: number;
}

/** Every round does the same work on the same tick, so a tick's least time is the one without noise. */
async function playOnce(cell: Cell, record: string, leastUs: Float64Array): Promise<Summary> {
  const runtime = await createRuntime({ cell, robot: await simulate(cell), policy: standIn(cell), record });
  for (let tick = 0; tick < TICKS; tick++) {
    const startMs = performance.now();
    runtime.tick();
    leastUs[tick] = Math.min(leastUs[tick], 1000 * (performance.now() - startMs));
    await runtime.settled();
  }
  return runtime.close();
}

/** Throws if anything was refused, if the rounds differ, or if the run does not pass the judge. */
export async function play(size: Size): Promise<Played> {
  const cell = await loadCell(writeCell(newFolder(), size));
  const leastUs = new Float64Array(TICKS).fill(Infinity);
  const records = Array.from({ length: ROUNDS }, newFolder);
  const summaries: Summary[] = [];
  for (const record of records) summaries.push(await playOnce(cell, record, leastUs));
  const [{ reasons, figures, commandHash }] = summaries;
  if (Object.keys(reasons).some((code) => code !== "INTERRUPTED"))
    throw new Error(`${JSON.stringify(size)} met with ${JSON.stringify(reasons)}.`);
  if (summaries.some((summary) => summary.commandHash !== commandHash))
    throw new Error(`The rounds of ${JSON.stringify(size)} sent different commands.`);
  await judge(records[0], cell.folder);
  return {
    meanTickUs: leastUs.reduce((sum, us) => sum + us) / TICKS,
    p99TickUs: percentile(leastUs, 0.99),
    checkMs: Math.max(...figures.cards.map(({ budget }) => budget?.stages.projection.max ?? 0)),
  };
}
