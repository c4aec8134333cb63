import { describe, expect, it } from "vitest";
import { checkStep } from "../../actors/motion/check-step.ts";
import { limitStep } from "../../actors/motion/limiter.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { armLimits } from "../motion/rig.ts";
import { limitsOf, stateOf } from "./ticks.ts";

describe.each([1, -1])("the limiter, in direction %i,", (sign) => {
  const endAt = (end) => (sign > 0 ? { upper: end } : { lower: -end });
  function limit([position, velocity, acceleration], wanted, limits = limitsOf(), range = limits) {
    const [state, out] = [
      stateOf(sign * position, sign * velocity, sign * acceleration),
      new Float64Array(1),
    ];
    const binding = limitStep(state, limits, Float64Array.of(sign * wanted), out, range);
    return { given: sign * out[0] - position - velocity, binding, objection: checkStep(state, out, limits) };
  }

  it.each([
    [0, 0, 1, 1, null],
    [0, 0, 1.5, 1, "JERK_LIMIT"],
    [0, 0, 1 + 1e-6, 1, null],
    [0, 3, 1, 2, "JERK_LIMIT"],
    [0, 4, 4, 4, null],
    [0, 4, 4.5, 4, "ACCELERATION_LIMIT"],
    [10, 3, 3, 3, null],
    [11.5, 3, 3, 2.5, "VELOCITY_LIMIT"],
    [16, 0, 0, 0, null],
    [16, 0, 0.25, 0, "VELOCITY_LIMIT"],
    [16, 0, -1, -1, null],
    [16 + 1e-5, 0, -0.5, -0.5, null],
    [16 + 1e-4, 0, -0.5, -1, "VELOCITY_LIMIT"],
    [0, 4 + 1e-6, 4, 4, null],
    [0, 5, 4.5, 4, "ACCELERATION_LIMIT"],
    [0, 4.5, 4, 3.5, "ACCELERATION_LIMIT"],
    [8, 0, Number.NaN, -1, "NON_FINITE"],
  ])(
    "at a speed of %d and an acceleration of %d makes %d into %d, bound by %s",
    (velocity, present, wanted, given, binding) => {
      expect(limit([7, velocity, present], wanted)).toEqual({
        given: expect.closeTo(given, 9),
        binding,
        objection: null,
      });
    },
  );

  it("changes its acceleration by the jerk limit, whatever that is", () => {
    expect(limit([0, 0, -1.5], 1.5, limitsOf({ jerk: 2 }))).toMatchObject({
      given: 0.5,
      binding: "JERK_LIMIT",
    });
    expect(limit([0, 0, 0], 4, limitsOf({ jerk: 2 })).given).toBe(2);
  });

  it("ramps into the speed limit at any jerk", () => {
    expect(limit([0, 15.625, 0.5], 0.5, limitsOf({ jerk: 0.25 })).given).toBe(0.3125);
    expect(limit([0, 13, 4], 4, limitsOf({ jerk: 2 })).given).toBe(2.5);
  });

  it("gives as much as still stops inside the range", () => {
    expect(limit([10, 0, 0], 1, limitsOf(endAt(12)))).toEqual({ given: 1, binding: null, objection: null });
    // The jerk limit lets a first step of 0.6 be followed by no less than 0.2.
    for (const [room, given] of [
      [0, 0],
      [0.3, 0.3],
      [0.8, 0.6],
    ])
      expect(limit([10, 0, 0], 1, limitsOf(endAt(10 + room)))).toEqual({
        given: expect.closeTo(given, 4),
        binding: "POSITION_LIMIT",
        objection: null,
      });
    expect(limit([100, 3, 0], 0, limitsOf(endAt(102.5)))).toEqual({
      given: -1,
      binding: "POSITION_LIMIT",
      objection: null,
    });
  });

  it("keeps to a narrower range without calling it the joint's limit", () => {
    expect(limit([10, 0, 0], 1, limitsOf(), limitsOf(endAt(10.3)))).toMatchObject({
      given: expect.closeTo(0.3, 4),
      binding: null,
    });
  });
});

it("limits each joint by itself, and names the first limit that binds", () => {
  const [limits, out] = [new StepLimits(armLimits({ count: 3, jerk: 1 }), 1), new Float64Array(3)];
  expect(limitStep(stateOf([0, 0, 0]), limits, Float64Array.of(0.5, 1.2, 0), out)).toBe("JERK_LIMIT");
  expect([...out]).toEqual([0.5, expect.closeTo(1, 4), 0]);
});
