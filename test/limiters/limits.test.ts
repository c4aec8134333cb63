import { expect, it } from "vitest";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { armLimits } from "../motion/rig.ts";
import { stateOf } from "./ticks.ts";

const limitsAt = (rateHz) => new StepLimits(armLimits({ count: 3, gripper: true }), rateHz);

it("turns limits per second into limits per tick, a hair inside", () => {
  const { velocity, acceleration, jerk, periodS, armJoints } = limitsAt(10);
  expect([periodS, armJoints]).toEqual([0.1, [0, 1]]);
  for (const share of [velocity[0] / 0.2, acceleration[0] / 0.1, jerk[0] / 0.5]) {
    expect(share).toBeLessThan(1);
    expect(share).toBeGreaterThan(0.9999);
  }
});

it("widens the arm's ranges, and no gripper's, to hold the pose that it was found in", () => {
  const limits = limitsAt(10);
  limits.takeRest([4, -5, 2]);
  expect([limits.foundRest, [...limits.lower], [...limits.upper]]).toEqual([
    [4, -5, 2],
    [-3, -5, 0],
    [4, 3, 1],
  ]);
});

it("holds a gripper back while its jaw lags, and ends its motion where it stalls", () => {
  const { grip } = limitsAt(10);
  const closed = Float64Array.of(-9, 9, 0);
  expect([grip.holdsBack(closed), grip.stalled]).toEqual([false, [false, false, false]]);
  [grip.lower[2], grip.upper[2]] = [0.25, 0.75];
  expect([0, 0.5, 1].map((target) => grip.clamp(2, target))).toEqual([0.25, 0.5, 0.75]);
  expect([grip.holdsBack(closed), grip.endOf(2, 0)]).toEqual([true, 0]);
  grip.stalled[2] = true;
  expect([grip.holdsBack(closed), grip.endOf(2, 0)]).toEqual([false, 0.25]);
});

it("keeps the differences of what was sent, and rests only when both are zero", () => {
  const [state, copy] = [stateOf([0, 1], [0, 2]), new MotionState(2)];
  state.push([0, 6]);
  copy.copyFrom(state);
  expect(copy).toEqual(stateOf([0, 6], [0, 5], [0, 3]));
  expect([stateOf(1, 1), stateOf(1, 0, 1), stateOf(1)].map(({ atRest }) => atRest)).toEqual([
    false,
    false,
    true,
  ]);
  state.restAt([2, 3]);
  expect(state).toEqual(stateOf([2, 3]));
});
