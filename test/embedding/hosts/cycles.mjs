// Starts and stops the policy's turn 10 000 times, and prints what the process holds along the way.
import { createRuntime, loadCell } from "#built/src/index";
import { census, idealRobot, nudging, tickUntil } from "./common.mjs";

const cell = await loadCell("follow", { overrides: { robot: { rateHz: 25 } } });
const actors = [];
const inspect = ({ type, actorRef }) => type === "@xstate.actor" && actors.push(actorRef);
const runtime = await createRuntime({ cell, robot: idealRobot(cell), policy: nudging, inspect });
const root = actors.find(({ id }) => id === "reins");
const counts = {};
for (let cycle = 1; cycle <= 10_000; cycle++) {
  await tickUntil(runtime, ({ chunkId }) => chunkId !== null);
  runtime.human.hold();
  await tickUntil(runtime, ({ holder }) => holder === "NONE");
  runtime.human.resume();
  if (![1, 1000, 10_000].includes(cycle)) continue;
  counts[cycle] = {
    ...(await census()),
    spawned: actors.length,
    children: Object.keys(root.getSnapshot().children).length,
    actorListeners: actors.reduce(
      (sum, actor) => sum + actor.observers.size + (actor.eventListeners.get("*")?.size ?? 0),
      0,
    ),
  };
}
const { reasons } = await runtime.close();
process.stdout.write(JSON.stringify({ counts, holds: reasons.HOLD_REQUESTED }));
