// Prints what the soak finds not flat: with nothing wrong, with planted leaks, and in a run with faults.
import { once } from "node:events";
import { openSync } from "node:fs";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { trendsOf } from "#built/bench/soak/flatness";
import { Gauges } from "#built/bench/soak/gauges";

const kept = [];

async function growing(gauges, step) {
  const samples = [];
  while (samples.length < 4) {
    await step();
    samples.push(await gauges.sample());
  }
  return trendsOf(samples).flatMap(({ name, isFlat }) => (isFlat ? [] : name));
}

async function planted(gauges) {
  const { Subject } = await import("rxjs");
  const [worker, subject, target] = [new Worker(new URL(import.meta.url)), new Subject(), new EventTarget()];
  const timers = [];
  kept.push(subject, target);
  await once(worker, "message");
  await gauges.sample();
  const sound = await growing(gauges, () => Buffer.alloc(2e6, 1));
  const leaky = await growing(gauges, async () => {
    kept.push(Buffer.alloc(2e7, 1), openSync(import.meta.filename));
    timers.push(setTimeout(() => {}, 1e6));
    subject.subscribe(() => {});
    target.addEventListener("never", () => {});
    worker.postMessage("leak");
    await once(worker, "message");
  });
  timers.forEach(clearTimeout);
  await worker.terminate();
  return { sound, leaky };
}

/** With no wrench sensor, the wrench's stamp never moves on. */
async function faulted(gauges) {
  const { createRuntime, loadCell } = await import("#built/src/index");
  const { idealRobot, nudging } = await import("../../embedding/hosts/common.mjs");
  const cell = await loadCell("follow");
  const runtime = await createRuntime({ cell, robot: idealRobot(cell), policy: nudging, faults: ["estop"] });
  const names = await growing(gauges, () => {
    for (let tick = 0; tick < 30_000; tick++) runtime.tick();
  });
  await runtime.close();
  return names.filter((name) => name.endsWith("heap MB"));
}

if (isMainThread) {
  const gauges = await Gauges.open();
  process.stdout.write(JSON.stringify({ ...(await planted(gauges)), faulted: await faulted(gauges) }));
  gauges.close();
} else {
  parentPort.on("message", () => {
    kept.push(new Array(200_000).fill(0.5));
    process.on("never", () => {});
    parentPort.postMessage("leaked");
  });
  parentPort.postMessage("ready");
}
