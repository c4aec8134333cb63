import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime, policyAt, type Robot } from "../../src/index.ts";
import type { Lane } from "./lane.ts";

/** Builds the runtime, which blocks for a while, and gives the function that runs it. */
export async function stageReins(lane: Lane, record: string): Promise<(stop: AbortSignal) => Promise<void>> {
  const { cell, plant } = lane;
  const periodMs = 1000 / cell.robot.rateHz;
  const robot: Robot = {
    simulated: true,
    read: (atMs) => ({ q: plant.read(performance.now()), atMs }),
    write: (position) => plant.write(position, performance.now()),
  };
  const runtime = await createRuntime({ cell, robot, policy: policyAt(lane.policyUrl, cell), record });
  return async (stop) => {
    // It sleeps between ticks, as the peers do.
    for (let dueMs = performance.now(); !stop.aborted; dueMs += periodMs) {
      await sleep(dueMs - performance.now());
      dueMs = Math.max(dueMs, performance.now() - periodMs / 2);
      runtime.tick(performance.now());
    }
    await runtime.close();
  };
}
