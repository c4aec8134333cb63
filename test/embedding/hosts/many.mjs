// Makes 300 runtimes, closes each in mid-motion, and prints what the process still holds.
import { createRuntime, loadCell } from "#built/src/index";
import { census, idealRobot, nudging, tickUntil } from "./common.mjs";

const cell = await loadCell("follow", { overrides: { robot: { rateHz: 25 } } });
const { signal } = new AbortController();
const robots = [];

async function useOne(index) {
  const robot = idealRobot(cell);
  robots.push(new WeakRef(robot));
  const runtime = await createRuntime({ cell, robot, policy: nudging });
  runtime.commands$.subscribe(() => undefined);
  runtime.actors.task.subscribe(() => undefined);
  await tickUntil(runtime, ({ chunkId }) => chunkId !== null);
  await (index % 2 === 0 ? runtime.close() : runtime.run({ durationS: 0.3, signal }));
}

const counts = { 0: await census() };
for (let index = 1; index <= 300; index++) {
  await useOne(index);
  if (index === 50 || index === 300) counts[index] = await census();
}
process.stdout.write(JSON.stringify({ counts, robotsKept: robots.filter((robot) => robot.deref()).length }));
