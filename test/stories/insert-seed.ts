import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";

const cell = await loadCell("insert");

/** What the runtime claims of one seed, beside what the simulator knows. */
export async function insertWith(seed: number) {
  const robot = await simulate(cell, { seed });
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed }), seed });
  const { outcome, truth } = await runtime.run();
  return { seed, claimed: outcome === "succeeded", ...truth };
}
