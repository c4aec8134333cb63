import { createRuntime, type Observation, type Policy, simulate, standIn } from "reins";
import { cellFor } from "./cell.ts";

/** What the demonstrator saw, and the chunk that it answered with. */
export interface Sample {
  readonly state: readonly number[];
  readonly actions: readonly (readonly number[])[];
}

/** Runs the scripted stand-in to the end of the learned card, and notes each of its answers. */
export async function demonstrate(folder: string, seed: number): Promise<Sample[]> {
  // With a short queue Reins asks again at once, so the samples cover the whole way.
  const cell = await cellFor(folder, seed, { playFirst: 15 });
  const demonstrator = standIn(cell, { seed });
  const samples: Sample[] = [];
  const policy: Policy = {
    simulated: true,
    async infer(observation: Observation, signal: AbortSignal) {
      const reply = await demonstrator.infer(observation, signal);
      samples.push({ state: observation.state, actions: (reply as { actions: number[][] }).actions });
      return reply;
    },
  };
  const runtime = await createRuntime({ cell, robot: await simulate(cell, { seed }), policy, seed });
  const arrived = new AbortController();
  runtime.transitions$.subscribe(
    ({ machine, to }) => machine === "task" && to === "CONTACT" && arrived.abort(),
  );
  await runtime.run({ signal: arrived.signal });
  if (!arrived.signal.aborted) throw new Error(`The demonstration of seed ${seed} did not reach the hole.`);
  return samples;
}
