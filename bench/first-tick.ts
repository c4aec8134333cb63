import { createRuntime, loadCell, type Robot } from "reins";

// The smallest host. It prints when its first command came, in ms since the process began.

const cell = await loadCell("follow");
const robot: Robot = { simulated: true, read: (atMs) => ({ q: cell.robot.home, atMs }), write: () => {} };
const policy = { simulated: true, infer: () => [cell.robot.home] };
const runtime = await createRuntime({ cell, robot, policy });
if (!runtime.tick()) throw new Error("The first tick sent nothing.");
console.log(performance.now());
