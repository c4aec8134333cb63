import { describe, expect, it } from "vitest";
import { stopIsFarInside, stopOverrun } from "../../actors/motion/stop-range.ts";
import { limitsOf, stateOf } from "./ticks.ts";

describe.each([1, -1])("a stop towards end %i of a range", (sign) => {
  const ask = (question, [position, velocity, next], end, otherEnd = -1000) => {
    const limits = limitsOf(sign > 0 ? { lower: otherEnd, upper: end } : { lower: -end, upper: -otherEnd });
    return question(stateOf(sign * position, sign * velocity), [sign * next], 0, limits, limits);
  };
  // From 24 a tick, the stop's steps add up to 96.
  const cruise = [100, 24, 124];

  it.each([
    ["inside", cruise, 221, 0],
    ["ending on the limit", cruise, 220, 0],
    ["ending past it", cruise, 217, 3],
    ["going further out", cruise, 50, 120],
    ["standing outside", [100, 0, 100], 50, 0],
    ["coming back", [100, -1, 99], 50, 0],
    ["coming back, but turning round on the way", [100, -3, 100], 50, 2 + 3 + 3 + 2 + 0.5],
    ["turning round nearer than it began", [100, -4, 99], 50, 1 + 2 + 2 + 1],
  ])("%s overruns by what it must", (_, motion, end, overrun) => {
    expect(sign * ask(stopOverrun, motion, end) + 0).toBeCloseTo(overrun, 6);
  });

  it("reports the worse end of a range that it leaves at both", () => {
    expect(sign * ask(stopOverrun, [0, 5, 1], 0.5, -0.5)).toBeLessThan(-1);
  });

  it.each([
    [true, cruise, 270],
    [false, cruise, 219],
    [true, [100, 0, 100], 100],
    [true, [100, -1, 99], 50],
    [false, [100, 0, 100], 50],
    [false, [100, -4, 99], 50],
  ])("is plainly safe: %s, for %j and an end at %d", (isSafe, motion, end) => {
    expect(ask(stopIsFarInside, motion, end)).toBe(isSafe);
  });
});

it("counts a stop that would take for ever as leaving the range", () => {
  const limits = limitsOf({ acceleration: 1e-6, upper: Infinity });
  expect(stopOverrun(stateOf(0, 1), [1], 0, limits, limits)).toBe(Infinity);
});
