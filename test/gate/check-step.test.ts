import { describe, expect, it } from "vitest";
import { checkStep } from "../../actors/motion/check-step.ts";
import { ROUNDING_MARGIN } from "../../actors/motion/limits.ts";
import { limitsOf, stateOf } from "../limiters/ticks.ts";

/** Half of the margin that was taken off each limit is given back for rounding. */
const ROUNDED = 1 + ROUNDING_MARGIN / 2;
const OVER = 1 + 0.6 * ROUNDING_MARGIN;

describe.each([1, -1])("a step in direction %i", (sign) => {
  const check = (state, next, limits = {}) =>
    checkStep(stateOf(...state.map((each) => sign * each)), [sign * next], limitsOf(limits));

  it.each([
    ["VELOCITY_LIMIT", 16, (share) => check([0, 16 * share], 16 * share)],
    ["ACCELERATION_LIMIT", 4, (share) => check([0, 0, 4], 4 * share)],
    ["JERK_LIMIT", 2, (share) => check([0], 2 * share, { jerk: 2 })],
  ])("passes at the %s, and not beyond it", (code, limit, at) => {
    expect(at(ROUNDED)).toBeNull();
    expect(at(OVER)).toMatchObject({
      code,
      subject: "slide",
      value: limit * OVER,
      bound: expect.closeTo(limit * (1 + ROUNDING_MARGIN), 7),
    });
  });

  it("is refused over the speed limit even while it slows", () => {
    expect(check([0, 19, -2], 17)).toMatchObject({ code: "VELOCITY_LIMIT", value: 17 });
  });

  it("is refused if its acceleration cannot be ramped off under the speed limit", () => {
    // After this step come accelerations of 5, 3 and 1.
    const limits = { acceleration: 8, jerk: 2 };
    expect(check([0, 0, 7], 7, limits)).toBeNull();
    expect(check([0, 0.5, 7], 7.5, limits)).toMatchObject({ code: "VELOCITY_LIMIT", value: 16.5 });
  });

  it("is refused if the stop from it leaves the range, or goes further out", () => {
    // From 3 a tick, the stop's steps are 2 and 0.5.
    const within = (end) => ({ lower: sign > 0 ? -99 : -end, upper: sign > 0 ? end : 99 });
    expect(check([10, 3], 13, within(15.5))).toBeNull();
    expect(check([10, 3], 13, within(15))).toMatchObject({
      code: "POSITION_LIMIT",
      subject: "slide",
      value: sign * 15.5,
      bound: sign * 15,
    });
    expect(check([10], 11, within(5))).toMatchObject({
      code: "POSITION_LIMIT",
      value: sign * 12,
      bound: sign * 5,
    });
    expect(check([10], 9, within(5))).toBeNull();
  });

  it("passes if it is the stop's own, whatever limit is broken", () => {
    expect(check([0, 20], 19)).toBeNull();
    expect(check([0, 20], 19.5)?.code).toBe("VELOCITY_LIMIT");
  });

  it("is refused if it is too long to be a number", () => {
    expect(check([-1e308], 1e308)).toMatchObject({
      code: "NON_FINITE",
      subject: "slide",
      value: sign * 1e308,
    });
  });

  it("is reported per second", () => {
    const limits = { ...limitsOf(), periodS: 0.5 };
    const found = [17, 5, 2].map((step) => checkStep(stateOf(0), [sign * step], limits));
    expect(found.map(({ value, bound }) => [value, Math.round(bound)])).toEqual([
      [34, 32],
      [20, 16],
      [16, 8],
    ]);
  });
});
