import { describe, expect, it } from "vitest";
import { Bus } from "../../actors/bus.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { Gate } from "../../actors/gate/gate.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { readyCell } from "../charts/cells.ts";

const RATE_HZ = 1000;
const follow = await readyCell("follow", { robot: { rateHz: RATE_HZ } });
const leaseOf = (epoch, mode = "position") => ({
  id: `arm-${epoch}`,
  epoch,
  holder: "proposer",
  mode,
  resource: "arm",
});

class Rig {
  bus = new Bus();

  constructor(cell = follow, start = cell.robot.home) {
    const limits = new StepLimits(cell.limits, RATE_HZ);
    this.sent = new MotionState(limits.count);
    this.sent.restAt(start);
    this.gate = new Gate({ bus: this.bus, cell, skill: resolveSkill(cell), limits, sent: this.sent });
  }

  hear(type, lease) {
    this.bus.signal$.next({ signal: { type, lease } });
    return this;
  }

  grant(lease = leaseOf(1)) {
    return this.hear("lease.offered", lease).hear("lease.granted", lease);
  }

  /** Offers a step that carries on at the present rates, plus a jerk on one joint. Rates are SI. */
  offer({ joint = 0, jerk = 100, ...changes } = {}) {
    const { bus, sent } = this;
    bus.cycle++;
    bus.nowMs = bus.cycle;
    const next = Array.from(sent.position, (at, each) => at + sent.velocity[each] + sent.acceleration[each]);
    next[joint] += jerk / RATE_HZ ** 3;
    const step = {
      source: "feasibility",
      cycle: bus.cycle,
      epoch: 1,
      expiresAt: Infinity,
      chunkId: "C1",
      next,
    };
    bus.step$.next({ ...step, ...changes });
    return { next, command: this.gate.send() };
  }

  movingAt(joint, { velocity = 0, acceleration = 0 }) {
    this.sent.velocity[joint] = velocity / RATE_HZ;
    this.sent.acceleration[joint] = acceleration / RATE_HZ ** 2;
    return this;
  }
}

function expectSent({ next, command }) {
  expect(command).toMatchObject({ sent: next, stopping: false, chunkId: "C1" });
}

function expectRefused({ next, command }, binding = null) {
  expect(command).toMatchObject({ stopping: true, chunkId: null, binding });
  expect(command.sent).not.toEqual(next);
}

describe("the gate", () => {
  it("carries no lease on the tick that its own refusal ends one", () => {
    const rig = new Rig().grant();
    rig.bus.refusal$.subscribe(() => rig.hear("lease.revoked"));
    expect(rig.offer({ jerk: 1e6 }).command).toMatchObject({ holder: "NONE", lease: null, stopping: true });
  });

  it("sends a step under the live lease, with its id, epoch and holder", () => {
    const offered = new Rig().grant().offer();
    expectSent(offered);
    expect(offered.command).toMatchObject({ lease: "arm-1", epoch: 1, holder: "proposer" });
  });

  it.each([
    ["before any lease", (rig) => rig],
    ["under a lease that is only on offer", (rig) => rig.hear("lease.offered", leaseOf(1))],
    ["under a lease that was never offered", (rig) => rig.hear("lease.granted", leaseOf(1))],
    [
      "under another lease than the one offered",
      (rig) => rig.hear("lease.offered", leaseOf(2)).hear("lease.granted", leaseOf(1)),
    ],
    ["after a revoke", (rig) => rig.grant().hear("lease.revoked")],
    ["after a stop", (rig) => rig.grant().hear("stop.latch")],
    ["under a lease granted during a stop", (rig) => rig.hear("stop.latch").grant()],
    [
      "under the old lease once a stop is lifted",
      (rig) => rig.grant().hear("stop.latch").hear("stop.unlatch"),
    ],
  ])("holds still, with no holder, %s", (_, prepare) => {
    const offered = prepare(new Rig()).offer();
    expectRefused(offered);
    expect(offered.command).toMatchObject({ holder: "NONE", lease: null, sent: follow.robot.home });
  });

  it("takes a new lease once a stop is lifted", () => {
    expectSent(
      new Rig().grant().hear("stop.latch").hear("stop.unlatch").grant(leaseOf(2)).offer({ epoch: 2 }),
    );
  });

  it.each([{ epoch: 0 }, { epoch: 2 }, { cycle: -1 }, { cycle: 1 }])("refuses a step with %j", (changes) => {
    expectRefused(new Rig().grant().offer(changes));
  });

  it.each([
    ["position", "feasibility"],
    ["admittance", "contact"],
  ])("in %s mode takes steps from %s alone", (mode, allowed) => {
    for (const source of [
      "task",
      "proposer",
      "feasibility",
      "contact",
      "fallback",
      "safety",
      "human",
      "host",
    ]) {
      (source === allowed ? expectSent : expectRefused)(new Rig().grant(leaseOf(1, mode)).offer({ source }));
    }
  });

  it("sends an action at the moment that it expires, and not after, nor with no expiry", () => {
    expectSent(new Rig().grant().offer({ expiresAt: 0 }));
    for (const expiresAt of [-1e-9, Number.NaN, undefined]) {
      expectRefused(new Rig().grant().offer({ expiresAt }), "STALE_ACTION");
    }
  });

  it.each([Number.NaN, Infinity, -Infinity])("refuses %d on any joint", (jerk) => {
    for (let joint = 0; joint < 6; joint++)
      expectRefused(new Rig().grant().offer({ joint, jerk }), "NON_FINITE");
  });
});

const [JUST_UNDER, JUST_OVER] = [0.9999, 1.0001];
const sides = follow.limits.joints.flatMap((name, joint) => [1, -1].map((sign) => ({ name, joint, sign })));
const unbounded = await readyCell("follow", { robot: { rateHz: RATE_HZ, toolSpeedMps: 100 }, world: null });

describe.each(sides)("the gate, on $name in direction $sign,", ({ joint, sign }) => {
  const { velocity, acceleration, jerk, lower, upper } = follow.limits;
  const rig = (rates, start) => new Rig(unbounded, start).grant().movingAt(joint, rates);

  it.each([
    ["JERK_LIMIT", (share) => rig({}).offer({ joint, jerk: sign * share * jerk[joint] })],
    [
      "ACCELERATION_LIMIT",
      (share) => rig({ acceleration: sign * share * acceleration[joint] }).offer({ joint, jerk: 0 }),
    ],
    [
      "VELOCITY_LIMIT",
      (share) => rig({ velocity: sign * share * velocity[joint] }).offer({ joint, jerk: 0 }),
    ],
  ])("sends just under the %s and refuses just over", (code, offerAt) => {
    expectSent(offerAt(JUST_UNDER));
    expectRefused(offerAt(JUST_OVER), code);
  });

  it("sends a step only if the stop from it ends inside the range", () => {
    const { home } = follow.robot;
    const speed = 0.5;
    const stopRad = (speed / 2) * (speed / acceleration[joint] + acceleration[joint] / jerk[joint]);
    const end = home[joint] + sign * 0.1;
    const limits = {
      ...unbounded.limits,
      lower: lower.with(joint, home[joint] - 0.1),
      upper: upper.with(joint, home[joint] + 0.1),
    };
    const from = (roomRad) =>
      new Rig({ ...unbounded, limits }, home.with(joint, end - sign * roomRad))
        .grant()
        .movingAt(joint, { velocity: sign * speed })
        .offer({ joint, jerk: 0 });
    expectSent(from(stopRad + (2 * speed) / RATE_HZ));
    expectRefused(from(stopRad - speed / RATE_HZ), "POSITION_LIMIT");
  });
});

describe("the gate, when the tool is driven at a boundary,", () => {
  const kinematics = new Kinematics(follow.model);
  const toolAt = (q) => {
    kinematics.update(q);
    return [...kinematics.toolPosition];
  };
  const [x, , z] = toolAt(follow.robot.home);
  const ball = { shape: "sphere", radiusM: 0.05, atM: [x, 0.2, z] };

  it.each([
    ["WORKSPACE_LIMIT", { workspace: { maxM: [0.7, 0.15, 0.85] } }],
    ["COLLISION", { obstacles: { ball } }],
    ["KEEP_OUT", { obstacles: { ball: { ...ball, keepOut: true } } }],
  ])("lets it come near, and stops it short with %s", async (code, world) => {
    const rig = new Rig(await readyCell("follow", { robot: { rateHz: RATE_HZ }, world })).grant();
    rig.movingAt(0, { velocity: 0.5 });
    let { command } = rig.offer({ jerk: 0 });
    while (!command.stopping && command.cycle < 2000) ({ command } = rig.offer({ jerk: 0 }));
    expect(command.binding).toBe(code);
    rig.hear("lease.revoked");
    while (!rig.sent.atRest) rig.offer();
    expect(toolAt(rig.sent.position)[1]).toBeGreaterThan(0.05);
    expect(toolAt(rig.sent.position)[1]).toBeLessThanOrEqual(0.15);
  });
});
