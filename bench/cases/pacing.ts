import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { createWorkerRuntime, loadCell, standIn } from "reins";
import { judge } from "../judge.ts";
import { atMost, median, newFolder } from "../measure.ts";

// p99 lateness at 1 kHz in a worker, with physics, chunks and recording, against an empty loop. Rounds
// alternate, so that both sides see the same machine.

const ROUNDS = 5;
const DURATION_S = 3;
const BLOCK_MS = 200;
const cell = await loadCell("follow");

async function emptyLoop(): Promise<number> {
  const worker = new Worker(new URL("../empty-loop.js", import.meta.url), {
    workerData: { ticks: 1000 * DURATION_S },
  });
  return (await once(worker, "message"))[0];
}

async function withBlockedHost(measure: () => Promise<number>): Promise<number> {
  const timer = setInterval(() => {
    for (const untilMs = performance.now() + BLOCK_MS; performance.now() < untilMs; );
  }, 1000);
  return measure().finally(() => clearInterval(timer));
}

async function reins(seed: number, around: typeof withBlockedHost): Promise<number> {
  const record = newFolder();
  const runtime = await createWorkerRuntime({
    cell,
    policy: standIn(cell, { seed }),
    seed,
    record,
  });
  const p99 = await around(async () => {
    const { outcome, latenessMs } = await runtime.run({ durationS: DURATION_S });
    if (outcome !== "running" || !latenessMs) throw new Error(`Seed ${seed} ended as ${outcome}.`);
    return latenessMs.p99;
  });
  await judge(record);
  return p99;
}

const settings: [string, typeof withBlockedHost][] = [
  ["while chunks arrive", (measure) => measure()],
  [`while the host blocks for ${BLOCK_MS} ms`, withBlockedHost],
];
const results = [];
for (const [name, around] of settings) {
  const [floors, ours]: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    floors.push(await around(emptyLoop));
    ours.push(await reins(round, around));
  }
  const detail = `p99 ${median(ours).toFixed(3)} ms against ${median(floors).toFixed(3)} ms`;
  results.push(
    atMost(`p99 lateness / empty paced loop, ${name}`, median(ours) / median(floors), 1.5, detail),
  );
}
console.log(JSON.stringify(results));
