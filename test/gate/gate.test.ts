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
  said = [];
  state = {};

  constructor(cell = follow, start = cell.robot.home) {
    const limits = new StepLimits(cell.limits, RATE_HZ);
    this.sent = new MotionState(limits.count);
    this.sent.restAt(start);
    const say = (source, signal) => this.said.push({ source, ...signal });
    this.gate = new Gate({ bus: this.bus, cell, skill: resolveSkill(cell), limits, sent: this.sent, say });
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
    return { next, command: this.gate.send(this.state) };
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
    ["when other news comes during a stop", (rig) => rig.hear("stop.latch").hear("card.left").grant()],
    [
      "under the old lease once a stop is lifted",
      (rig) => rig.grant().hear("stop.latch").hear("stop.unlatch"),
    ],
  ])("holds still, with no holder, %s", (_, prepare) => {
    const offered = prepare(new Rig()).offer();
    expectRefused(offered);
    expect(offered.command).toMatchObject({ holder: "NONE", lease: null, sent: follow.robot.home });
  });

  it("sends the arm nothing under a lease for the base", () => {
    expectRefused(new Rig().grant({ ...leaseOf(1), resource: "base" }).offer());
  });

  it("holds the tool to the speed of the card in force", () => {
    const rig = new Rig().grant().movingAt(0, { velocity: 0.5 });
    expectSent(rig.offer());
    rig.bus.scene$.next({ touches: [], held: null, toolSpeedMps: 0.05 });
    expectRefused(rig.offer(), "TOOL_SPEED_LIMIT");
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

describe("the gate's command", () => {
  it("says where a step came from, and a stop says nothing of the kind", () => {
    const about = {
      observedAt: -5,
      proposed: [1],
      projected: [2],
      demand: [3],
      binding: "JERK_LIMIT",
      queueMs: 9,
    };
    const rig = new Rig();
    const stop = {
      observedAt: null,
      proposed: null,
      projected: null,
      demand: null,
      binding: null,
      queueMs: 0,
    };
    const plain = { source: "gate", valid: true, torque: null, gripper: null, base: null, offer: null };
    expect(rig.gate.send()).toMatchObject({ ...plain, ...stop, mode: "position", resource: null });
    rig.grant(leaseOf(1, "admittance"));
    expect(rig.gate.send()).toMatchObject({ ...stop, stopping: true });
    const { command } = rig.offer({ ...about, source: "contact" });
    expect(command).toMatchObject({ ...plain, ...about, mode: "admittance", resource: "arm" });
  });

  it("carries an offer until it is granted, revoked or stopped", () => {
    const lease = leaseOf(1);
    const offerAfter = (type) => new Rig().hear("lease.offered", lease).hear(type, lease).gate.send().offer;
    expect(offerAfter("card.left")).toBe(lease);
    expect(["lease.granted", "lease.revoked", "stop.latch"].map(offerAfter)).toEqual([null, null, null]);
  });

  it.each([0, 5])("repeats the position of a gripper that is joint %i", (joint) => {
    const limits = { ...follow.limits, isGripper: follow.limits.isGripper.with(joint, true) };
    const { next, command } = new Rig({ ...follow, limits }).grant().offer({ joint });
    expect(command.gripper).toBe(next[joint]);
  });

  it("has a torque on a torque arm, with a step or without", () => {
    const robot = { ...follow.robot, commands: ["torque"], compensatesGravity: true };
    const rig = new Rig({ ...follow, robot }).grant();
    for (const command of [rig.gate.send(), rig.offer().command]) expect(command.torque).toHaveLength(6);
  });

  it("names a refusal on its own tick alone, and tells the owners", () => {
    const [rig, refusals] = [new Rig().grant(), []];
    rig.bus.refusal$.subscribe((refusal) => refusals.push(refusal));
    expectRefused(rig.offer({ expiresAt: -1 }), "STALE_ACTION");
    expectRefused(rig.offer({ epoch: 0 }));
    expect(refusals).toMatchObject([{ source: "gate", code: "STALE_ACTION" }]);
  });
});

describe("the gate, when the executor has begun the stop by itself,", () => {
  const onWaist = (value) => [value, 0, 0, 0, 0, 0];
  const position = follow.robot.home.with(0, 0.1);
  const stopped = {
    afterCycle: 7,
    steps: 3,
    position,
    velocity: onWaist(1e-4),
    acceleration: onWaist(-1e-6),
  };

  it("sends that stop's next step, and only then the holder's", () => {
    const rig = new Rig().grant();
    rig.gate.reseed(stopped);
    const offered = rig.offer();
    expectRefused(offered);
    expect(offered.command.sent[0]).toBeCloseTo(0.1 + 1e-4 - 1.5e-6, 10);
    expectSent(rig.offer());
    expect(rig.said).toMatchObject([
      { source: "safety", type: "notice", finding: { code: "COMMANDS_LATE", value: 3 } },
    ]);
  });

  it("has nothing to tell without a lease", () => {
    const rig = new Rig();
    rig.gate.reseed(stopped);
    expect(rig.said).toEqual([]);
  });
});

describe("the gate of an arm on a base", () => {
  const base = {
    ...{ armAt: { atM: [0, 0, 0], rpyRad: [0, 0, 0] }, body: {} },
    ...{ speedMps: 1, yawRateRadps: 1, accelerationMps2: 1, yawAccelerationRadps2: 1 },
    ...{ stillBelowMps: 0.01, stillBelowRadps: 0.01, stow: { joints: follow.robot.home, toleranceRad: 0.1 } },
  };
  function mobile(resource, speedMps = 0) {
    const rig = new Rig({ ...follow, base }).grant({ ...leaseOf(1), resource });
    rig.state = { q: follow.robot.home, base: [0, 0, 0, speedMps, 0, 0] };
    return rig;
  }

  it("moves the arm only while the base stands, and gives the base an explicit zero", () => {
    const offered = mobile("arm").offer();
    expectSent(offered);
    expect(offered.command.base).toEqual([0, 0, 0]);
    expectRefused(mobile("arm", 0.02).offer(), "BASE_MOVING");
  });

  it("holds the arm under the base's lease, and is stopping unless the base is driven", () => {
    const rig = mobile("base");
    expectRefused(rig.offer());
    rig.bus.drive$.next({ source: "proposer", cycle: 1, epoch: 1, expiresAt: 9, velocity: [1, 0, 0] });
    const driven = { sent: follow.robot.home, base: [0.001, 0, 0], binding: "BASE_ACCELERATION_LIMIT" };
    expect(rig.offer().command).toMatchObject({ ...driven, stopping: false });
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
