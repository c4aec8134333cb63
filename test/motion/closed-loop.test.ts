import { describe, expect, it } from "vitest";
import { runClosedLoop, type Scenario, SHAPES } from "./closed-loop.ts";

const LATENCIES = [
  [50, 400],
  [50, 50],
  [400, 400],
] as const;

function expectLeftAlone(scenario: Scenario, error = 0.01, slowdown = 1.05): void {
  const outcome = runClosedLoop(scenario);
  const label = JSON.stringify({ ...scenario, shape: undefined });
  expect(outcome.pauses, label).toBe(0);
  expect(outcome.error, label).toBeLessThan(error);
  expect(outcome.slowdown, label).toBeLessThan(slowdown);
}

describe.each(Object.entries(SHAPES))("a policy that plays %s", (_, shape) => {
  const usual: Scenario = { shape, seed: 0, noise: 0.005, latencyMs: [50, 400] };

  it.each([false, true])("is followed closely and on time (asked back to back: %s)", (backToBack) => {
    for (const latencyMs of LATENCIES) {
      expectLeftAlone({ ...usual, latencyMs, backToBack, noise: 0 }, 0.002);
      for (const seed of [1, 2]) expectLeftAlone({ ...usual, latencyMs, backToBack, seed });
    }
  });

  it("is followed when its actions are offsets from the observation", () => {
    expectLeftAlone({ ...usual, policy: "relative", noise: 0 });
  });

  it("is followed when it keeps its own time", () => {
    for (const latencyMs of LATENCIES)
      expectLeftAlone({ ...usual, policy: "timed", latencyMs, backToBack: true });
  });

  it("is followed when blended, and at 100 actions a second", () => {
    expectLeftAlone({ ...usual, blendWeight: 0.5 });
    expectLeftAlone({ ...usual, policyHz: 100 });
  });

  it("is slowed along its path when three times too fast", () => {
    expectLeftAlone({ ...usual, speedUp: 3, noise: 0 }, 0.003, 0.8);
  });

  it("does not crawl on a slow, sagging servo at 30 Hz", () => {
    for (const backToBack of [false, true]) {
      expectLeftAlone({ ...usual, backToBack, rateHz: 30, servoLagMs: 100, sag: 0.052 }, 0.01, 1.1);
    }
  });
});
