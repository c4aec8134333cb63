// Starts and stops the policy's turn 10 000 times, and prints what the process holds along the way.
import { createRuntime, loadCell } from "#built/src/index";
import { actorCensus, census, idealRobot, nudging, tickUntil } from "./common.mjs";

const cell = await loadCell("follow", { overrides: { robot: { rateHz: 25 } } });
const { inspect, count } = actorCensus();
const runtime = await createRuntime({ cell, robot: idealRobot(cell), policy: nudging, inspect });
const counts = {};
for (let cycle = 1; cycle <= 10_000; cycle++) {
  await tickUntil(runtime, ({ chunkId }) => chunkId !== null);
  runtime.human.hold();
  await tickUntil(runtime, ({ holder }) => holder === "NONE");
  runtime.human.resume();
  if (![1, 1000, 10_000].includes(cycle)) continue;
  counts[cycle] = { ...(await census()), ...count() };
}
const { reasons } = await runtime.close();
process.stdout.write(JSON.stringify({ counts, holds: reasons.HOLD_REQUESTED }));
