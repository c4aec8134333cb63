import type { Robot } from "reins";

// The smallest host. It prints the ms from before its import to the import's end, the cell and the first command.
// Given a folder, it records there.

const [record] = process.argv.slice(2);
const startMs = performance.now();
const { createRuntime, loadCell } = await import("reins");
const importMs = performance.now() - startMs;
const cell = await loadCell("follow");
const cellMs = performance.now() - startMs;
const robot: Robot = { simulated: true, read: (atMs) => ({ q: cell.robot.home, atMs }), write: () => {} };
const policy = { simulated: true, infer: () => [cell.robot.home] };
const runtime = await createRuntime({ cell, robot, policy, record });
if (!runtime.tick()) throw new Error("The first tick sent nothing.");
console.log(JSON.stringify([importMs, cellMs, performance.now() - startMs]));
if (record) await runtime.close();
