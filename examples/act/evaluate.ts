import { createRuntime, type Policy, policyAt, type Summary, simulate } from "reins";
import { cellFor } from "./cell.ts";

/** Lets a run use the virtual clock: each reply arrives as much later as it really took. */
function withMeasuredLatency(policy: Policy): Policy {
  return {
    ...policy,
    simulated: true,
    async infer(observation, signal) {
      const askedAtMs = performance.now();
      const reply = await policy.infer(observation, signal);
      const fields = "actions" in reply ? reply : { actions: reply };
      return { ...fields, latencyMs: performance.now() - askedAtMs };
    },
  };
}

/** One whole `insert`, with the server at `url` driving the learned card. */
export async function evaluate(folder: string, seed: number, url: string): Promise<Summary> {
  const cell = await cellFor(folder, seed);
  const policy = withMeasuredLatency(policyAt(url, cell));
  const runtime = await createRuntime({ cell, robot: await simulate(cell, { seed }), policy, seed });
  return runtime.run();
}
