import { expect, it } from "vitest";
import { isZero, shareOfLimits, stepTowards, ZERO } from "../../actors/base/velocity.ts";

const limits = { speedMps: 2, yawRateRadps: 4, accelerationMps2: 2, yawAccelerationRadps2: 8 };

it.each([
  [
    [2, 0, 1],
    [2, 0, 1],
  ],
  [
    [2 + 1e-10, 0, 1],
    [2 + 1e-10, 0, 1],
  ],
  [
    [5, 0, 5],
    [2, 0, 2],
  ],
  [
    [-3, 0, 1],
    [0, 0, 1],
  ],
  [
    [2, 0, -15],
    [1.25, 0, -3],
  ],
])("a base at [1, 0, 1] that wants %j gets %j in half a second, with its curve kept", (to, next) => {
  expect(stepTowards([1, 0, 1], to, limits, 0.5)).toEqual(next);
});

it("judges a velocity by the axis that is nearest its limit", () => {
  expect(
    [
      [-1, 0, 1],
      [1, 0, -6],
    ].map((velocity) => shareOfLimits(velocity, limits)),
  ).toEqual([0.5, 1.5]);
  expect([ZERO, [1, 0, 0], [0, 1, 0], [0, 0, 1]].map(isZero)).toEqual([true, false, false, false]);
});
