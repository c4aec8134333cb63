import { describe, expect, it } from "vitest";
import { brakeReachBound, brakeStep, landingAcceleration } from "../../actors/motion/brake.ts";
import { limitsOf, stateOf } from "./ticks.ts";

function stopFrom(velocity, acceleration, limits = limitsOf()) {
  const [state, next, velocities] = [stateOf(0, velocity, acceleration), new Float64Array(1), []];
  let reach = 0;
  while (!state.atRest && velocities.length < 200) {
    brakeStep(state, limits, next);
    state.push(next);
    velocities.push(state.velocity[0]);
    reach = Math.max(reach, next[0]);
  }
  return { velocities, reach };
}

describe.each([1, -1])("a stop from direction %i", (sign) => {
  it("brakes as hard as jerk and acceleration allow, and lands on zero", () => {
    const speeds = stopFrom(sign * 24, 0).velocities.map((each) => sign * each + 0);
    expect(speeds).toEqual([23, 21, 18, 14, 10, 6, 3, 1, 0, 0]);
  });

  it.each([
    [1, 1],
    [2, 2],
    [4, 3],
    [6, 4],
    [9, 5],
    [20, 8],
  ])("loses %d by ramping down from %d at a jerk of 2", (change, first) => {
    expect(landingAcceleration(sign * change, 2)).toBe(sign * first);
  });
});

it("bounds a stop's reach, by no more than two ticks at its top speed and a fifth", () => {
  for (const jerk of [0.25, 2])
    for (const velocity of [-30, -1, 0, 0.5, 6, 30, 100])
      for (const acceleration of [-4, 0, 1, 4]) {
        const { reach, velocities } = stopFrom(velocity, acceleration, limitsOf({ jerk }));
        const bound = brakeReachBound(velocity, acceleration, 4, jerk);
        expect(bound).toBeGreaterThanOrEqual(reach);
        if (acceleration === 0)
          expect(bound).toBeLessThanOrEqual(1.2 * reach + 2 * Math.max(0, velocity, ...velocities));
      }
});
