import { describe, expect, it } from "vitest";
import { BaseRest } from "../../actors/base/rest.ts";
import { jointOutOfStow } from "../../actors/base/stow.ts";
import { SLACK } from "../../actors/base/velocity.ts";
import { Bus } from "../../actors/bus.ts";
import { BaseGate } from "../../actors/gate/base-gate.ts";

const base = {
  ...{
    speedMps: 2,
    extendedSpeedMps: 0.5,
    yawRateRadps: 4,
    accelerationMps2: 100,
    yawAccelerationRadps2: 100,
  },
  ...{ stillBelowMps: 5, stillBelowRadps: 1, stow: { joints: [1, 1, 1], toleranceRad: 0.25 } },
};
const limits = { joints: ["shoulder", "elbow", "jaw"], isGripper: [false, false, true] };
const [STOWED, OUT] = [
  [1, 1, 1],
  [0.5, 1, 1],
];
const ZERO = [0, 0, 0];

function rig({ mission, settings, holder = "task", resource = "base", atRest = true } = {}) {
  const [bus, said] = [new Bus(), []];
  const say = (source, signal) => said.push({ source, ...signal, ...signal.finding });
  const context = { bus, cell: { base, limits, mission }, limits: { periodS: 1 }, sent: { atRest }, say };
  const gate = new BaseGate(context, { ...base, ...settings });
  const lease = resource && { holder, epoch: 0, resource };
  function tick(velocity, { q = STOWED, measured, ...changes } = {}) {
    bus.cycle++;
    if (velocity) bus.drive$.next(bus.packet(holder, { velocity, expiresAt: 0, ...changes }));
    const isFree = gate.freesArm(lease, { q, base: measured });
    return { isFree, sent: gate.send(lease, { q }), binding: gate.binding, isDriven: gate.isDriven };
  }
  return { bus, gate, said, tick };
}

describe.each([1, -1])("a base that is driven in direction %i", (sign) => {
  const signed = (velocity) => velocity.map((rate) => sign * rate + 0);

  it.each([
    [[2, 0, 4], STOWED, [2, 0, 4], null],
    [[2 * SLACK, 0, 0], STOWED, [2, 0, 0], null],
    [[4, 0, 2], STOWED, [2, 0, 1], "BASE_SPEED_LIMIT"],
    [[1, 0, 8], STOWED, [0.5, 0, 4], "BASE_SPEED_LIMIT"],
    [[1, 0.5, 0], STOWED, [1, 0, 0], "BASE_SPEED_LIMIT"],
    [[0.5, 0, 1], OUT, [0.5, 0, 1], null],
    [[1, 0, 1], OUT, [0.5, 0, 0.5], "EXTENDED_SPEED_LIMIT"],
    [[0, 0, 2], OUT, [0, 0, 1], "EXTENDED_SPEED_LIMIT"],
    [[0.5 * SLACK, 1, 0], OUT, [0.5, 0, 0], "BASE_SPEED_LIMIT"],
  ])("at %j with its arm at %j is sent %j, bound by %s", (asked, q, sent, binding) => {
    const { tick, said } = rig();
    expect(tick(signed(asked), { q })).toEqual({
      isFree: false,
      sent: signed(sent),
      binding,
      isDriven: true,
    });
    expect(said).toMatchObject(binding ? [{ source: "safety", type: "notice", code: binding }] : []);
  });
});

describe("the base's gate", () => {
  it("sends no negative zero", () => expect(rig().tick([-0, 0, -0]).sent).toEqual(ZERO));

  it("ramps, brakes to an explicit zero, and goes on from where the executor is", () => {
    const { bus, gate, tick } = rig({ settings: { accelerationMps2: 1 } });
    expect(gate).toMatchObject({ binding: null, isDriven: false });
    expect(tick(null)).toMatchObject({ sent: ZERO, binding: null, isDriven: false });
    expect(tick([2, 0, 0])).toMatchObject({ sent: [1, 0, 0], binding: "BASE_ACCELERATION_LIMIT" });
    bus.delivery$.next({ input: { type: "human" } });
    expect(tick([2, 0, 0])).toMatchObject({ sent: [2, 0, 0], binding: null });
    expect(tick(null)).toMatchObject({ sent: [1, 0, 0], binding: null, isDriven: false });
    bus.delivery$.next({ input: { type: "base.diverged", velocity: [-2, 0, 0] } });
    expect(tick(null).sent).toEqual([-1, 0, 0]);
  });

  it.each([
    [{ resource: null }, {}, []],
    [{ resource: "arm" }, {}, []],
    [{ atRest: false }, {}, []],
    [{}, { source: "human" }, []],
    [{}, { epoch: 1 }, []],
    [{}, { cycle: -1 }, []],
    [{}, { expiresAt: -1e-9 }, [{ type: "notice", code: "STALE_ACTION" }]],
    [{}, { expiresAt: Number.NaN }, [{ type: "notice", code: "STALE_ACTION" }]],
    [{}, { velocity: [1, 0, Number.NaN] }, [{ type: "fault", code: "BASE_REFUSED" }]],
    [
      { mission: {} },
      { q: OUT },
      [{ type: "fault", code: "OUT_OF_STOW", subject: "shoulder", value: 0.5, bound: 0.25 }],
    ],
  ])("with %j and %j sends zero", (options, changes, told) => {
    const { tick, said } = rig(options);
    expect(tick([1, 0, 0], changes)).toMatchObject({
      sent: ZERO,
      isDriven: false,
      binding: told[0]?.code ?? null,
    });
    expect(said).toMatchObject(told);
  });

  it("in a mission, drives a stowed arm, and an extended one only for a person", () => {
    expect(rig({ mission: {} }).tick([1, 0, 0]).sent).toEqual([1, 0, 0]);
    expect(rig({ mission: {}, holder: "human" }).tick([1, 0, 0], { q: OUT }).sent).toEqual([0.5, 0, 0]);
  });

  it("tells a finding once for as long as it lasts", () => {
    const { tick, said } = rig();
    for (const vx of [3, 3, Number.NaN, 3, 1, 3]) tick([vx, 0, 0]);
    expect(said.map(({ code }) => code)).toEqual([
      "BASE_SPEED_LIMIT",
      "BASE_REFUSED",
      "BASE_SPEED_LIMIT",
      "BASE_SPEED_LIMIT",
    ]);
    expect(said[0]).toMatchObject({ value: 3, bound: 2 });
  });

  it.each([
    [undefined, true],
    [[9, 9, 9, 3, -4, -1], true],
    [[0, 0, 0, 3, -4.01, 0], false],
    [[0, 0, 0, 0, 0, -1.01], false],
  ])("with the base measured at %j, freeing the arm is %s", (measured, isFree) => {
    const { tick, said } = rig({ resource: "arm" });
    expect(tick(null, { measured }).isFree).toBe(isFree);
    expect(said).toMatchObject(isFree ? [] : [{ type: "fault", reason: "BASE_MOVING" }]);
  });
});

it.each([
  [[1.25, 0.75, 9], -1],
  [[1, 1.26, 1], 1],
  [[Number.NaN, 9, 1], 0],
])("of %j, the first joint out of stow is %i", (q, joint) => {
  expect([jointOutOfStow({ base, limits }, q), jointOutOfStow({ limits }, q)]).toEqual([joint, -1]);
});

it("takes a base to rest once it has been measured slow for 20 ms", () => {
  const [still, turning] = [0, 2].map((yawRate) => [0, 0, 0, 0, 0, yawRate]);
  const rest = new BaseRest(base);
  const readings = [
    [still, 100],
    [still, 119],
    [still, 120],
    [null, 121],
    [turning, 122],
    [still, 130],
    [still, 150],
  ];
  expect(readings.map(([reading, atMs]) => Number(rest.update(reading, atMs))).join("")).toBe("0010001");
});
