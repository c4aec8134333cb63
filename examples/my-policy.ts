import { setTimeout as sleep } from "node:timers/promises";
import type { Observation } from "reins";

/** An async function is a policy. This one takes 80 ms, and turns the first joint at 0.6 rad/s. */
export async function policy({ q }: Observation): Promise<number[][]> {
  await sleep(80);
  return Array.from({ length: 30 }, (_, action) => q.with(0, q[0] + 0.02 * (action + 1)));
}
