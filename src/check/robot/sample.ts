import { InputError } from "../../errors.ts";
import type { Heard, Listener } from "./listener.ts";

const FIRST_READING_TIMEOUT_MS = 10_000;
const SAMPLE_MS = 1000;

/** Two clocks that beat against each other lose some readings. */
export const LEAST_SHARE_OF_RATE = 0.75;

export interface Sample {
  /** The last reading, in the driver's units. */
  readonly q: readonly number[];
  /** From the median gap between new readings, which one stall does not sway. */
  readonly readingsHz: number;
}

/** Listens for a second from the first reading, and closes the listener. */
export async function sample(listener: Listener, joints: readonly string[], rateHz: number): Promise<Sample> {
  const readings: Heard[] = [];
  const startedMs = performance.now();
  const isEnough = (): boolean =>
    performance.now() >
    (readings[0] ? readings[0].measuredAtMs + SAMPLE_MS : startedMs + FIRST_READING_TIMEOUT_MS);
  for await (const heard of listener.hear(joints, rateHz)) {
    // The first state may repeat what an earlier runtime was last told.
    if (heard && heard.measuredAtMs > startedMs) readings.push(heard);
    if (listener.problem || isEnough()) break;
  }
  const { problem, hello } = listener;
  await listener.close();
  const q = readings.at(-1)?.state.q;
  if (problem || readings.length < 2 || !q?.every(Number.isFinite))
    throw new InputError(problem ?? `${hello.device} gives no new, finite readings. Check its driver.`);
  const gapsMs = readings.slice(1).map(({ measuredAtMs }, at) => measuredAtMs - readings[at].measuredAtMs);
  return { q, readingsHz: 1000 / gapsMs.sort((a, b) => a - b)[gapsMs.length >> 1] };
}
