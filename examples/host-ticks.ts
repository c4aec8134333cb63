import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime, loadCell } from "reins";
import { policy } from "./my-policy.js";
import { extension, robot } from "./my-robot.js";

// A host with its own control loop, at 200 Hz.

const cell = await loadCell("follow", { extension, overrides: { robot: { rateHz: 200, lagMs: 150 } } });
const runtime = await createRuntime({ cell, robot: robot(cell), policy, extension });
runtime.actors.task.subscribe(({ value }) => console.log("task:", value));

while (!runtime.done && !runtime.awaitsPerson) {
  runtime.tick(performance.now());
  await sleep(5);
}
const { outcome } = await runtime.close();
console.log(outcome);
process.exitCode = outcome === "succeeded" ? 0 : 1;
