// Prints what the process holds at episodes 1,000 and 10,000.
import { createRuntime, loadCell } from "../../dist/src/index.js";

const cell = await loadCell("follow", {
  overrides: { robot: { rateHz: 20 }, episodes: { timeLimitS: 0.25 } },
});
let q = cell.robot.home;
const robot = {
  simulated: true,
  read: (atMs) => ({ q, atMs }),
  write: (position) => {
    q = position;
  },
};
let requests = 0;
const infer = (seen) => {
  requests++;
  return Array(10).fill(seen.q);
};
const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, episodes: 10_000 });
const samples = [];
runtime.episodes$.subscribe(({ number }) => {
  if (number !== 1000 && number !== 10_000) return;
  globalThis.gc();
  const timers = process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  samples.push({ heapBytes: process.memoryUsage().heapUsed, timers });
});
const { episodes } = await runtime.run();
process.stdout.write(JSON.stringify({ samples, requests, run: episodes.run, listed: episodes.list.length }));
