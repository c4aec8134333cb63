import { describe, expect, it } from "vitest";
import { holdTorque } from "../../actors/drives/hold.ts";
import { torqueLimitsOf } from "../../actors/drives/torque-limits.ts";
import { TorqueShaper } from "../../actors/drives/torque-shaper.ts";

const shaperOf = () => new TorqueShaper({ torque: [10, 10, 0], step: [2, 2, 0] }, 10);

describe.each([1, -1])("a torque in direction %i", (sign) => {
  function play(...wishes) {
    const shaper = shaperOf();
    const sent = wishes.map((wish) => {
      const [nm, source = "law"] = [wish].flat();
      return sign * shaper.next(source, [sign * nm, 0, 5])[0] + 0;
    });
    return [...sent, shaper.binding];
  }

  it.each([
    [[10], [10, null]],
    [[11], [10, "TORQUE_LIMIT"]],
    [
      [1, 3],
      [1, 3, null],
    ],
    [
      [1, 4],
      [1, 3, "TORQUE_RATE_LIMIT"],
    ],
    [
      [1, 4, 4],
      [1, 3, 4, null],
    ],
    [
      [1, 99],
      [1, 3, "TORQUE_LIMIT"],
    ],
    [
      [5, Infinity],
      [5, 5, null],
    ],
  ])("of %j is sent as %j", (wishes, sent) => expect(play(...wishes)).toEqual(sent));

  it("carries on through a change of source, and fades to the new one's in 0.1 s", () => {
    const servo = (nm, ticks) => Array(ticks).fill([nm, "servo"]);
    expect(play(5, ...servo(3, 2))).toEqual([5, 5, expect.closeTo(3 + 2 / Math.E, 9), null]);
    expect(play(5, ...servo(3, 20)).at(-2)).toBe(3);
    expect(play(9, ...servo(1e6, 1), ...servo(10, 1))[2]).toBeCloseTo(10 - 1 / Math.E, 9);
  });
});

it("fades as fast at any rate, and sends no negative zero", () => {
  const shaper = new TorqueShaper({ torque: [10], step: [2] }, 50);
  shaper.next("law", [1]);
  const fading = Array.from({ length: 6 }, () => shaper.next("servo", [0])[0]);
  expect(fading.at(-1)).toBeCloseTo(1 / Math.E, 9);
  expect(shaperOf().next("law", [-0, -0, -0])).toEqual([0, 0, 0]);
});

it("gives a gripper no torque, and names a size before a rate", () => {
  const shaper = shaperOf();
  expect(shaper.next("law", [10, 0, 5])).toEqual([10, 0, 0]);
  expect([shaper.next("law", [11, 5, 5]), shaper.binding]).toEqual([[10, 2, 0], "TORQUE_LIMIT"]);
});

it("takes a cell's limits per tick, a hair inside", () => {
  const arm = { torque: 5, torqueRate: 300, stiffness: 7, damping: 2 };
  const robot = { rateHz: 100, joints: { arm, jaw: arm } };
  const { torque, step, stiffness, damping } = torqueLimitsOf({
    robot,
    limits: { joints: ["arm", "jaw"], isGripper: [false, true] },
  });
  expect([...torque, ...step, ...stiffness, ...damping]).toEqual([5, 0, expect.closeTo(3, 3), 0, 7, 0, 2, 0]);
  expect(step[0]).toBeLessThan(3);
});

it("holds with a spring and a damper, on top of the weight", () => {
  const out = new Float64Array(1);
  holdTorque({ stiffness: [200], damping: [20] }, { error: [0.002], speedError: [-0.01] }, [3], out);
  expect(out[0]).toBeCloseTo(3.2, 12);
});
