// Records demonstrations, trains LeRobot's ACT on them, serves it, and lets it drive the approach of `insert`.
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import type { Summary } from "reins";
import { CHECKPOINT, LEARNED_CARD } from "./cell.ts";
import { demonstrate, type Sample } from "./demonstrate.ts";
import { evaluate } from "./evaluate.ts";
import { EXAMPLE, LEROBOT_SERVER, LOOPBACK, runPython, startServer } from "./python.ts";

/** Test seeds count from 0 and demonstrations from here, so they share none. */
const MAX_SEEDS = 10_000;
const SAMPLES = "samples.json";

function upTo(most: number): (text: string) => number {
  return (text) => {
    const count = Number(text);
    if (Number.isInteger(count) && count >= 1 && count <= most) return count;
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

const options = new Command("npm run example:act --")
  .option("--demos <n>", "demonstrations to record", upTo(MAX_SEEDS), 100)
  .option("--steps <n>", "training steps", upTo(1_000_000), 4000)
  .option("--seeds <n>", "seeds to test", upTo(MAX_SEEDS), 50)
  .option("--out <dir>", "the folder for the samples, the checkpoint and the results", "runs/act")
  .parse()
  .opts<{ demos: number; steps: number; seeds: number; out: string }>();
const folder = resolve(options.out);

async function record(): Promise<void> {
  const samples: Sample[] = [];
  for (let demo = 0; demo < options.demos; demo++)
    samples.push(...(await demonstrate(folder, MAX_SEEDS + demo)));
  await writeFile(join(folder, SAMPLES), JSON.stringify(samples));
  console.log(`${samples.length} samples from ${options.demos} demonstrations`);
}

function describe({ seed, outcome, truth, cause, figures }: Summary): string {
  const card = figures.cards.find(({ card }) => card === LEARNED_CARD);
  const drove = card ? `${Math.round(card.timeMs)} ms, with ${card.proposals} chunks` : "not reached";
  const why = cause ? ` ${cause.code}: ${cause.message}` : "";
  return `seed ${seed}: ${truth?.inserted ? "inserted" : "not inserted"}, ${outcome}. ${LEARNED_CARD}: ${drove}.${why}`;
}

async function test(): Promise<void> {
  const server = await startServer(LEROBOT_SERVER, folder);
  const summaries: Summary[] = [];
  try {
    for (let seed = 0; seed < options.seeds; seed++) {
      summaries.push(await evaluate(folder, seed, `lerobot://${LOOPBACK}:${server.port}`));
      console.log(describe(summaries[seed]));
    }
  } finally {
    await server.stop();
  }
  await writeFile(join(folder, "summaries.json"), JSON.stringify(summaries));
  const inserted = summaries.filter(({ truth }) => truth?.inserted).length;
  console.log(`Inserted on ${inserted} of ${options.seeds} seeds, by the simulator's truth.`);
}

async function timed(name: string, stage: () => Promise<void>): Promise<void> {
  const startMs = performance.now();
  console.log(`${name}…`);
  await stage();
  console.log(`${name} took ${Math.round((performance.now() - startMs) / 1000)} s.\n`);
}

await mkdir(folder, { recursive: true });
await timed("Recording", record);
await timed("Training", () =>
  runPython([join(EXAMPLE, "train.py"), SAMPLES, CHECKPOINT, `${options.steps}`], folder),
);
await timed("Testing on the virtual clock, with each reply's measured latency", test);
