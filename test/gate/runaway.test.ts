import { describe, expect, it } from "vitest";
import { RunawayWatch } from "../../actors/gate/runaway.ts";

const kinds = ["hinge", "slide", "slide"];

/** The finding after each reading of one joint, which is new unless it is null. The last joint is a gripper. */
function watch(joint, positions, { periodS = 1, velocity = 4, lower = -100, upper = 100 } = {}) {
  const each = (value) => kinds.map(() => value);
  const cell = { limits: { velocity: each(velocity) }, model: { joints: kinds.map((kind) => ({ kind })) } };
  const limits = {
    armJoints: [0, 1],
    names: ["elbow", "lift", "jaw"],
    periodS,
    lower: each(lower),
    upper: each(upper),
  };
  const runaway = new RunawayWatch(cell, limits);
  let q = [];
  return positions.map((position, atPeriod) => {
    if (position !== null) q = each(0).with(joint, position);
    runaway.update({ isNew: position !== null, q, atPeriod: atPeriod + 10 });
    return runaway.finding;
  });
}
const trips = (...run) =>
  watch(...run)
    .map((finding) => Number(finding !== null))
    .join("");

describe.each([1, -1])("a torque arm that moves in direction %i", (sign) => {
  const along = (...positions) => positions.map((at) => at && sign * at);

  it("runs away after three readings that are 25% over its speed", () => {
    expect(trips(0, along(0, 5, 10, 15, 20))).toBe("00000");
    expect(trips(2, along(0, 6, 12, 18, 24))).toBe("00000");
    expect(trips(0, along(0, 6, 12, 18, 24, 25))).toBe("000110");
    expect(trips(0, along(0, 6, 12, 13, 19, 25))).toBe("000000");
    expect(trips(0, along(0, 6, 12, null, 24, null))).toBe("000011");
    const { message, ...finding } = watch(1, along(0, 6, 12, 18)).at(-1);
    expect(finding).toEqual({ code: "RUNAWAY", subject: "lift", value: 6, bound: 5 });
    expect(message).toContain("speed is 6");
  });

  it("has its speed taken over 4 ms", () => {
    const jump = (size) => trips(0, along(0, 0, 0, 0, 0, 0, ...Array(6).fill(size)), { periodS: 0.001 });
    expect([jump(0.019), jump(0.021)]).toEqual(["000000000000", "000000001100"]);
  });

  it.each([
    [0, 0.02],
    [1, 0.005],
  ])("runs away when joint %i goes on outwards more than %d past its range", (joint, overrun) => {
    const past = (...shares) => along(...shares.map((share) => share * overrun));
    const atZero = sign > 0 ? { upper: 0 } : { lower: 0 };
    expect(trips(joint, past(0.5, 1, 2, 3, 4), atZero)).toBe("00001");
    expect(trips(joint, past(9, 8, 7, 6, 6, 6, 6), atZero)).toBe("0000000");
    const finding = watch(joint, along(1.2, 1.3, 1.4, 1.5), { lower: -1, upper: 1 }).at(-1);
    expect(finding).toMatchObject({
      value: 0.5,
      bound: overrun,
      message: expect.stringContaining("past its range"),
    });
    expect(trips(joint, along(3.2, 3.3, 3.4, 3.5), sign > 0 ? { lower: 5 } : { upper: -5 })).toBe("0000");
  });
});
