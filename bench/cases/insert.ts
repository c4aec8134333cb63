import { GCProfiler, getHeapStatistics } from "node:v8";
import { createRuntime, loadCell, type Runtime, type Simulator, simulate, standIn } from "reins";
import { atMost, median, newFolder, percentile } from "../measure.ts";

// A recorded `insert` run, from its first tick to its sealed record, against the `mj_step` calls inside it.

const WARM_RUNS = 9;
const cell = await loadCell("insert");
const records: string[] = [];

async function prepare(seed: number): Promise<{ robot: Simulator; runtime: Runtime }> {
  const robot = await simulate(cell, { seed, timeSteps: true });
  records.push(newFolder());
  const runtime = await createRuntime({
    cell,
    robot,
    policy: standIn(cell, { seed }),
    seed,
    record: records.at(-1),
  });
  return { robot, runtime };
}

async function timeRun(seed: number): Promise<{ ratio: number; text: string }> {
  const { robot, runtime } = await prepare(seed);
  const startMs = performance.now();
  const { outcome } = await runtime.run();
  const [runMs, physicsMs] = [performance.now() - startMs, robot.bareStepMs()];
  if (outcome !== "succeeded") throw new Error(`Seed ${seed} ended as ${outcome}.`);
  return {
    ratio: runMs / physicsMs,
    text: `${runMs.toFixed(0)} ms, of which mj_step ${physicsMs.toFixed(0)} ms`,
  };
}

async function timeTicks(seed: number): Promise<string> {
  const { robot, runtime } = await prepare(seed);
  const micros = new Float64Array(100_000);
  const profiler = new GCProfiler();
  let [ticks, bytes] = [0, -getHeapStatistics().used_heap_size];
  let asked = false;
  runtime.requests$.subscribe(() => {
    asked = true;
  });
  profiler.start();
  for (; !runtime.done; ticks++) {
    const startMs = performance.now() - robot.bareStepMs();
    runtime.tick();
    micros[ticks] = 1000 * (performance.now() - robot.bareStepMs() - startMs);
    if (asked) await runtime.settled();
    asked = false;
  }
  bytes += getHeapStatistics().used_heap_size;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  await runtime.close();
  const at = (share: number): string => percentile(micros.subarray(0, ticks), share).toFixed(1);
  return `a tick without physics: p50 ${at(0.5)} µs, p99 ${at(0.99)} µs, ${(bytes / ticks).toFixed(0)} bytes allocated`;
}

const cold = await timeRun(0);
const warm = [];
for (let seed = 1; seed <= WARM_RUNS; seed++) warm.push(await timeRun(seed));
const middle = median(warm.map(({ ratio }) => ratio));
const detail = `${warm.find(({ ratio }) => ratio === middle)?.text}; ${await timeTicks(WARM_RUNS + 1)}`;
// Only now, so that the first run is cold.
const { judge } = await import("../judge.ts");
for (const record of records) await judge(record);
console.log(
  JSON.stringify([
    atMost("insert run / bare mj_step", middle, 2, detail),
    atMost("insert run / bare mj_step, first run of a process", cold.ratio, 2, cold.text),
  ]),
);
