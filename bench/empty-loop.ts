import { parentPort, workerData } from "node:worker_threads";
import { percentile } from "./measure.ts";

// The machine's floor: a worker that only sleeps until each millisecond. It reports its p99 lateness.

const cell = new Int32Array(new SharedArrayBuffer(4));
const latenessMs = new Float64Array(workerData.ticks);
let dueMs = performance.now();
for (let tick = 0; tick < latenessMs.length; tick++) {
  Atomics.wait(cell, 0, 0, Math.max(0, dueMs - performance.now()));
  const nowMs = performance.now();
  latenessMs[tick] = nowMs - dueMs;
  dueMs = Math.max(dueMs, nowMs - 0.5) + 1;
}
parentPort?.postMessage(percentile(latenessMs, 0.99));
