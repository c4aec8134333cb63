import { describe, expect, it } from "vitest";
import { Executor } from "../../actors/executor/executor.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { StrictRobot } from "../charts/strict-robot.ts";
import { cell, collect, movingHost, PERIOD_MS } from "../embedding/host.ts";

const TTL_MS = cell.robot.leaseTtlMs;
const leaseOf = (epoch) => ({
  id: `arm-${epoch}`,
  epoch,
  holder: "proposer",
  mode: "position",
  resource: "arm",
});

/** An executor that has taken lease 1 and is playing an accelerating waist. */
class Rig {
  executor = new Executor(new StepLimits(cell.limits, cell.robot.rateHz), TTL_MS);
  robot = new StrictRobot(cell);
  nowMs = 0;
  cycle = 0;

  constructor() {
    this.offer(1);
    for (let tick = 0; tick < 30; tick++) this.drive();
  }

  play(command, afterMs = PERIOD_MS) {
    this.nowMs += afterMs;
    const position = this.executor.next(command, this.nowMs);
    this.robot.write(position);
    return position;
  }

  offer(epoch) {
    this.play({
      cycle: this.cycle++,
      lease: null,
      epoch: 0,
      offer: epoch ? leaseOf(epoch) : null,
      sent: this.robot.q,
    });
  }

  /** Whether a command that speeds the waist up was played. */
  drive(changes = {}, afterMs = PERIOD_MS) {
    const { q, velocity } = this.robot;
    const sent = q.with(0, q[0] + velocity[0] + 2e-4);
    const command = { cycle: this.cycle++, lease: "arm-1", epoch: 1, offer: null, sent, ...changes };
    return this.play(command, afterMs)[0] === sent[0];
  }

  comeToRest() {
    for (let tick = 0; tick < 30 && !this.robot.atRest; tick++) this.play(null);
    expect(this.robot.atRest).toBe(true);
  }
}

describe("the executor", () => {
  it("plays nothing before its first command", () => {
    expect(new Executor(new StepLimits(cell.limits, 100), TTL_MS).next(null, 1e6)).toBeNull();
  });

  it("keeps a lease for exactly its time to live", () => {
    const rig = new Rig();
    expect(rig.drive({}, TTL_MS)).toBe(true);
    expect(rig.executor.report).toMatchObject({ lease: "arm-1", fault: null });
  });

  it("plays a smooth stop from the first tick with no command at all, and then holds there", () => {
    const rig = new Rig();
    const speed = rig.robot.velocity[0] * cell.robot.rateHz;
    const from = rig.robot.q[0];
    rig.comeToRest();
    const rest = rig.robot.q;
    expect(rest[0] - from).toBeGreaterThan(0);
    expect(rest[0] - from).toBeLessThan(speed ** 2 / cell.limits.acceleration[0]);
    for (let tick = 0; tick < 100; tick++) expect(rig.play(null)).toEqual(rest);
    expect(rig.executor.report).toMatchObject({ lease: null, fault: { code: "LEASE_EXPIRED" } });
  });

  describe.each([
    ["a command after the time to live", "LEASE_EXPIRED", (rig) => rig.drive({}, TTL_MS + 0.001)],
    ["a sequence that goes back", "LEASE_VIOLATION", (rig) => rig.drive({ cycle: 3 })],
    ["a sequence that repeats", "LEASE_VIOLATION", (rig) => rig.drive({ cycle: rig.cycle - 1 })],
    ["another lease id", "LEASE_VIOLATION", (rig) => rig.drive({ lease: "other" })],
    ["another epoch", "LEASE_VIOLATION", (rig) => rig.drive({ epoch: 2 })],
  ])("after %s", (_, code, offend) => {
    it("plays no more of the epoch, and stops smoothly", () => {
      const rig = new Rig();
      expect(offend(rig)).toBe(false);
      for (let tick = 0; tick < 30; tick++) expect(rig.drive()).toBe(false);
      expect(rig.robot.atRest).toBe(true);
      expect(rig.executor.report).toMatchObject({ lease: null, fault: { code } });
    });

    it("never takes the epoch again, and does take a newer one", () => {
      const rig = new Rig();
      offend(rig);
      rig.comeToRest();
      for (const epoch of [null, 1]) {
        rig.offer(epoch);
        expect([rig.executor.report.lease, rig.drive()]).toEqual([null, false]);
      }
      rig.offer(2);
      expect(rig.drive({ lease: "arm-2", epoch: 2 })).toBe(true);
      expect(rig.drive()).toBe(false);
    });
  });
});

describe("a host that freezes its ticks in mid-motion", () => {
  async function freezeFor(silentMs) {
    const { runtime, robot, step } = await movingHost();
    const reasons = collect(runtime.reasons$);
    runtime.tick(0);
    const command = runtime.tick(silentMs);
    return { runtime, robot, step, command, codes: () => reasons.map(({ code }) => code) };
  }

  it("goes on after a freeze as long as the time to live", async () => {
    const { command, step, codes } = await freezeFor(TTL_MS);
    expect(await step(20)).toMatchObject({ holder: "proposer", epoch: command.epoch });
    expect(codes()).not.toContain("LEASE_EXPIRED");
  });

  it("ends in CONTROLLER_STOP after a longer one, and moves again only in a new epoch that a person asks for", async () => {
    const { runtime, robot, step, command, codes } = await freezeFor(TTL_MS + 1);
    expect(command).toMatchObject({ holder: "NONE", stopping: true });
    expect(codes()[0]).toBe("LEASE_EXPIRED");
    expect(await step(100)).toMatchObject({ holder: "NONE" });
    expect([runtime.actors.fallback.getSnapshot().value, robot.atRest]).toEqual([
      { CONTROLLER_STOP: "latched" },
      true,
    ]);
    runtime.human.reset();
    runtime.human.resume();
    const resumed = await step(20);
    expect([resumed.holder, resumed.epoch > command.epoch]).toEqual(["proposer", true]);
  });
});
