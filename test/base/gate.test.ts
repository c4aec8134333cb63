import { describe, expect, it } from "vitest";
import { Bus } from "../../actors/bus.ts";
import { BaseExecutor } from "../../actors/executor/base-executor.ts";
import { BaseGate } from "../../actors/gate/base-gate.ts";
import { envelopeFor, excesses } from "../../src/trial/envelope.ts";
import { identityOf } from "../../src/trial/whole-robot.ts";
import { BASE, driving, mobileCell, mobileRobot, watched } from "./rig.ts";

const [cell, extended] = await Promise.all([mobileCell(), mobileCell(true)]);
const fastest = (written) => Math.max(...written.map(([vx]) => Math.abs(vx)));

describe("the base's gate", () => {
  it("limits speed and acceleration, drops vy, and brakes to an explicit zero when a jog lapses", async () => {
    const { base, play, codes, runtime } = await driving(cell, [0.6, 0.2, 1]);
    expect(base.written.at(-1)).toEqual([0.3, 0, 0.5]);
    await play(50);
    expect(base.written.slice(-3)).toEqual(Array(3).fill([0, 0, 0]));
    const changes = base.written.slice(1).map(([vx], tick) => [vx - base.written[tick][0]]);
    expect(fastest(changes)).toBeCloseTo(0.01, 9);
    expect(codes()).toEqual(["TAKEOVER", "BASE_SPEED_LIMIT"]);
    expect((await runtime.close()).limits.base).toMatchObject(BASE);
  });

  it("caps a person's jog while the arm is extended, and logs it", async () => {
    const { base, reasons } = await driving(extended);
    expect(fastest(base.written)).toBeCloseTo(0.1, 9);
    expect(reasons.at(-1)).toMatchObject({ code: "EXTENDED_SPEED_LIMIT", value: 0.3, bound: 0.1 });
  });

  it.each([
    ...["task", "proposer", "contact", "fallback", "human"].map((holder) => [
      holder,
      {},
      0.1,
      ["EXTENDED_SPEED_LIMIT"],
    ]),
    ["task", { source: "human" }, 0, []],
    ["task", { epoch: 7 }, 0, []],
    ["task", { cycle: -1 }, 0, []],
    ["task", { expiresAt: -1 }, 0, ["STALE_ACTION"]],
    ["task", { velocity: [Number.NaN, 0, 0] }, 0, ["BASE_REFUSED"]],
    ["task", { isMission: true }, 0, ["OUT_OF_STOW"]],
  ])("under %s, with the arm extended, makes 0.3 m/s and %j into %d", (holder, changes, speedMps, codes) => {
    const cell = changes.isMission ? { ...extended, mission: {} } : extended;
    const [bus, said] = [new Bus(), []];
    const say = (_, { finding, reason }) => said.push(reason ?? finding.code);
    const gate = new BaseGate(
      { bus, cell, limits: { periodS: 0.01 }, sent: { atRest: true }, say },
      extended.base,
    );
    const [lease, state] = [{ holder, epoch: 0, resource: "base" }, { q: extended.robot.home }];
    for (bus.cycle = 0; bus.cycle < 40; bus.cycle++) {
      bus.drive$.next(bus.packet(holder, { velocity: [0.3, 0, 0], expiresAt: 1, ...changes }));
      gate.freesArm(lease, state);
      gate.send(lease, state);
    }
    expect(bus.baseSent[0]).toBeCloseTo(speedMps, 9);
    expect(said).toEqual(codes);
  });

  it.each([
    ["EXTERNAL_STOP", (reading) => ({ ...reading, stop: true })],
    ["STALE_STATE", () => null],
    ["STALE_STATE", (reading) => ({ ...reading, atMs: 690 })],
    ["STALE_STATE", (reading) => ({ ...reading, pose: [Number.NaN, 0, 0] })],
    ["SENSOR_FAULT", (reading) => ({ ...reading, velocity: [300, 0, 0] })],
    ["SENSOR_FAULT", (reading) => ({ ...reading, pose: [9, 0, 0] })],
  ])("stops everything with %s", async (code, spoil) => {
    const { base, drive, codes, commands } = await driving(cell);
    base.spoil = spoil;
    await drive(60);
    expect(codes()).toContain(code);
    expect(commands.at(-1)).toMatchObject({ holder: "NONE", base: [0, 0, 0] });
    expect(base.written.at(-1)).toEqual([0, 0, 0]);
  });

  it("ends a run only at rest, and fails one whose base rolls on", async () => {
    const stopped = await driving(cell);
    expect((await stopped.runtime.close()).outcome).toBe("held");
    expect(stopped.states.at(-1).baseStill).toBe(true);
    const rolling = await driving(cell);
    rolling.base.spoil = (reading) => ({ ...reading, velocity: [0.2, 0, 0] });
    expect(await rolling.runtime.close()).toMatchObject({ outcome: "failed", reasons: { DRIVER_FAILED: 1 } });
  });

  it("keeps the arm still while the base is pushed", async () => {
    const robot = mobileRobot(cell);
    const { play, codes, commands } = await watched(cell, robot);
    await play(60);
    robot.base.spoil = (reading) => ({ ...reading, velocity: [0.05, 0, 0] });
    await play(1);
    expect(codes()).toContain("BASE_MOVING");
    expect(commands.at(-1)).toMatchObject({ holder: "NONE", stopping: true });
  });
});

describe("a hardware base", () => {
  it("is part of the identity and the envelope that a card names", () => {
    const identity = { id: "a", calibration: "c", driver: "d" };
    expect(identityOf({ identity, base: { identity: { ...identity, id: "b" } } }).id).toBe("a+b");
    expect(identityOf({ identity, base: {} })).toBeNull();
    const [skill] = Object.keys(cell.skills);
    const faster = envelopeFor({ ...cell, base: { ...cell.base, speedMps: 1 } }, skill);
    expect(excesses(faster, envelopeFor(cell, skill))).toEqual(["base.speedMps"]);
  });
});

describe("the base's executor", () => {
  const offer = (epoch, resource, key) => ({ id: `L${epoch}`, epoch, mode: "position", resource, key });
  function rested() {
    const executor = new BaseExecutor({ ...cell.base, rateHz: 100, leaseTtlMs: 100 });
    for (const atMs of [0, 50]) executor.observe([0, 0, 0, 0, 0, 0], atMs);
    let cycle = 0;
    const send = (fields) =>
      executor.next({ cycle: cycle++, epoch: 1, lease: null, offer: null, base: [0, 0, 0], ...fields }, 0);
    return { executor, send };
  }

  it("refuses a key that it has seen", () => {
    const { executor, send } = rested();
    send({ offer: offer(1, "base", "k") });
    send({ offer: offer(1, "base", "k") });
    expect(executor.report).toMatchObject({ lease: "L1", fault: null });
    send({ offer: offer(2, "base", "k") });
    expect(executor.report).toMatchObject({ lease: null, epoch: 1, fault: { code: "LEASE_VIOLATION" } });
  });

  it.each([
    ["arm", [0.1, 0, 0]],
    ["base", [0.4, 0, 0]],
    ["base", [Number.NaN, 0, 0]],
  ])("refuses, under the %s's lease, %j", (resource, base) => {
    const { executor, send } = rested();
    send({ offer: offer(1, resource) });
    expect(send({ lease: "L1", base })).toEqual([0, 0, 0]);
    expect(executor.report.fault.code).toBe("LEASE_VIOLATION");
  });
});
