import { describe, expect, test } from "vitest";
import { follow, SHAPES } from "./following.ts";

describe.each(Object.entries(SHAPES))("a good policy is left alone: %s", (_, shape) => {
  test.each([
    { noisy: false, seed: 0 },
    { noisy: true, seed: 1 },
    { noisy: true, seed: 2 },
    { noisy: true, seed: 3 },
  ])("noisy $noisy, seed $seed", async ({ noisy, seed }) => {
    const run = await follow(shape, seed, noisy);
    expect(run.pausedTicks).toBe(0);
    expect(run.sentError).toBeLessThanOrEqual(0.01);
    expect(run.measuredError).toBeLessThanOrEqual(0.01);
    expect(run.measuredTimeRatio).toBeLessThanOrEqual(1.05);
  });
});

test("the measure tells when a path is too fast to be followed on time", async () => {
  const run = await follow((timeS, joint) => 3 * SHAPES["legs on one joint"](timeS, joint), 0, false);
  expect(run.timeRatio).toBeGreaterThan(1.05);
});
