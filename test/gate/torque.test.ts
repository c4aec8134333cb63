import { describe, expect, it } from "vitest";
import { Bus } from "../../actors/bus.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { Executor } from "../../actors/executor/executor.ts";
import { TorqueDrive } from "../../actors/executor/torque-drive.ts";
import { Gate } from "../../actors/gate/gate.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { readyCell } from "../charts/cells.ts";

const cell = await readyCell("insert", { robot: { commands: ["torque"], compensatesGravity: true } });
const { home } = cell.robot;
const { torque: MOST_NM, torqueRate } = cell.robot.joints.waist;
const STEP_NM = torqueRate / cell.robot.rateHz;
const onWaist = (torque) => home.map((_, joint) => (joint === 0 ? torque : 0));
const lease = { id: "arm-1", epoch: 1, holder: "contact", mode: "impedance", resource: "arm" };

/** A gate under an impedance lease, on an arm that is held fast at home. Null plays a tick with no step. */
function gateRig(measuredAt = (_tick) => home, robot = {}) {
  const [bus, limits] = [new Bus(), new StepLimits(cell.limits, cell.robot.rateHz)];
  const sent = new MotionState(limits.count);
  sent.restAt(home);
  const measured = new Kinematics(cell.model);
  measured.update(home);
  const changed = { ...cell, robot: { ...cell.robot, ...robot } };
  const gate = new Gate({ bus, cell: changed, skill: resolveSkill(cell), limits, sent }, measured);
  const [refusals, torques] = [[], []];
  bus.refusal$.subscribe(({ code }) => refusals.push(code));
  for (const type of ["lease.offered", "lease.granted"]) bus.signal$.next({ signal: { type, lease } });
  const play = (effortNm, ticks = 1) =>
    Array.from({ length: ticks }, () => {
      bus.nowMs = ++bus.cycle;
      const q = measuredAt(bus.cycle);
      bus.state$.next({ valid: q !== null, q, t: bus.nowMs, eventT: bus.nowMs });
      const step = { source: "contact", cycle: bus.cycle, epoch: 1, expiresAt: Infinity, binding: null };
      const effort = Array.isArray(effortNm) ? effortNm : onWaist(effortNm);
      if (effortNm !== null) bus.step$.next({ ...step, next: home, effort });
      const { torque, binding } = gate.send();
      torques.push(torque);
      return { nm: torque[0], binding };
    });
  return { play, refusals, torques };
}

describe("the gate on a torque arm", () => {
  it("bounds a law's torque in rate and size, and says which binds", () => {
    const { play } = gateRig();
    play(0);
    expect(play(STEP_NM * 2)[0]).toEqual({ nm: expect.closeTo(STEP_NM, 3), binding: "TORQUE_RATE_LIMIT" });
    expect(play(1e6, 50).at(-1)).toEqual({ nm: MOST_NM, binding: "TORQUE_LIMIT" });
    expect(play(1, 50).at(-1)).toEqual({ nm: 1, binding: null });
  });

  it("keeps a contact's torque through a handoff, and eases it in a stop", () => {
    const { play } = gateRig();
    play(4);
    for (const { nm } of [...play(null, 2), ...play(4, 5)]) expect(nm).toBeCloseTo(4, 1);
    const stop = play(null, 1000).map(({ nm }) => nm);
    for (let tick = 1; tick < stop.length; tick++) expect(stop[tick - 1] - stop[tick]).toBeCloseTo(0.02, 1);
    expect(stop.at(-1)).toBeCloseTo(0, 3);
  });

  it.each([
    [1.5, 1, true],
    [1.5, 2, true],
    [1.5, 4, true],
    [1, 2, false],
    [1, 4, false],
  ])("at %f of the speed limit, with a new position every %i ticks, runaway is %s", (share, every, trips) => {
    const perTick = (share * cell.robot.joints.waist.velocity) / cell.robot.rateHz;
    const { play, refusals } = gateRig((tick) => [
      home[0] + perTick * (tick - (tick % every)),
      ...home.slice(1),
    ]);
    play(0, 12);
    expect(refusals.includes("RUNAWAY")).toBe(trips);
  });

  it.each([[Number.NaN], [[1, 1]]])("stops on an effort of %j", (effort) => {
    const { play, refusals } = gateRig();
    play(4);
    expect(play(effort)[0].nm).toBe(4);
    expect(refusals).toEqual(["RUNAWAY"]);
  });

  it("holds with the joint servo, and carries only the weight once it has no readings", () => {
    const { play } = gateRig((tick) => (tick < 5 ? home.with(0, home[0] - 0.01) : null));
    const heldNm = 0.01 * cell.robot.joints.waist.stiffness;
    expect(play(null, 25).at(-1)).toEqual({ nm: expect.closeTo(heldNm, 9), binding: null });
    expect(play(null)[0]).toEqual({ nm: expect.closeTo(heldNm, 9), binding: "STALE_STATE" });
    expect(play(3, 100).at(-1).nm).toBeCloseTo(heldNm / Math.E, 6);
  });

  it("adds the arm's weight, unless the driver does", () => {
    const shoulderNm = (robot) => {
      const { play, torques } = gateRig(undefined, robot);
      play(0);
      return torques[0][1];
    };
    const onEarthNm = shoulderNm({ compensatesGravity: false });
    expect(Math.abs(onEarthNm)).toBeGreaterThan(1);
    expect(shoulderNm({ compensatesGravity: false, gravityMps2: [0, 0, -9.81 / 2] })).toBeCloseTo(
      onEarthNm / 2,
      6,
    );
    expect(shoulderNm({})).toBe(0);
  });
});

it.each([
  ["too large", onWaist(MOST_NM + 0.1), MOST_NM],
  ["too sudden", onWaist(STEP_NM + 2.1), 2],
  ["not finite", onWaist(Number.NaN), 2],
  ["missing", null, 2],
])("the executor holds the arm itself when a torque is %s", (_, torque, beforeNm) => {
  const drive = new TorqueDrive(cell);
  const executor = new Executor(new StepLimits(cell.limits, cell.robot.rateHz), 250, drive);
  for (const [cycle, given] of [onWaist(beforeNm), torque].entries()) {
    expect(executor.report.fault).toBeNull();
    drive.observe({ valid: true, q: home, eventT: cycle }, cycle);
    executor.next(
      { cycle, lease: null, epoch: 0, offer: null, sent: home, torque: given, binding: null },
      cycle,
    );
  }
  expect(executor.report.fault.code).toBe("LEASE_VIOLATION");
  expect(executor.driven).toEqual(onWaist(beforeNm));
});
