import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Gravity } from "../../dist/actors/geometry/gravity.js";
import { Kinematics } from "../../dist/actors/geometry/kinematics.js";
import {
  audit,
  createRuntime,
  createWorkerRuntime,
  exportTopic,
  loadCell,
  replay,
  simulate,
  standIn,
} from "../../dist/src/index.js";
import { compileModel } from "../../dist/src/model/compile.js";
import { loadMujoco } from "../../dist/src/model/mujoco.js";
import { Inbox } from "../../dist/src/runtime/inbox.js";
import { RobotLink } from "../../dist/src/runtime/robot-link.js";
import { robotCases } from "../../dist/src/testing/api.js";
import { envelopeFor, excesses } from "../../dist/src/trial/envelope.js";
import { auditInMemory, edit, newFolder, packetsOf, read, rehashed } from "../audit/doctor.ts";

const KINDS = ["position", "velocity", "torque"];
const JOINT = {
  velocity: 1,
  acceleration: 10,
  jerk: 500,
  torque: 30,
  torqueRate: 3000,
  stiffness: 1000,
  damping: 30,
};

/** One level link, whose weight takes 5 N·m at 0.7 rad. Its skill lifts it to 0.9. */
function lever(kind, robot = {}) {
  const folder = newFolder();
  const massKg = 5 / (9.81 * 0.3 * Math.cos(0.7));
  const link = `<joint name="lift" axis="0 -1 0" range="-1.5 1.5"/><geom pos="0.3 0 0" size="0.03" mass="${massKg}"/>`;
  const body = `<body name="link" pos="0 0 1">${link}<site name="tool" pos="0.3 0 0"/></body>`;
  writeFileSync(
    join(folder, "lever.xml"),
    `<mujoco><compiler angle="radian"/><worldbody>${body}</worldbody></mujoco>`,
  );
  const drive = {
    commands: [kind],
    compensatesGravity: false,
    speedFilterMs: 0,
    ...(kind !== "torque" && { maxStateAgeMs: 20 }),
  };
  const cards = [{ name: "lift", holder: "task", moves: [{ joints: [0.9], speed: 0.25 }] }];
  const cell = {
    ...{ version: 1, name: "lever", skills: { lift: { version: "1.0.0", cards } } },
    robot: { model: "lever.xml", tool: "tool", joints: { lift: JOINT }, home: [0.3], ...drive, ...robot },
  };
  writeFileSync(join(folder, "cell.yaml"), JSON.stringify(cell));
  return loadCell(join(folder, "cell.yaml"));
}

/** A runtime on the simulator, behind a driver whose readings and velocities a test can spoil. */
async function rig(cell, options = {}) {
  const sim = await simulate(cell);
  const world = { sim, writes: [], codes: [], commands: [], spoil: (reading) => reading, speedShare: 1 };
  const logged =
    (name, change = (values) => values) =>
    (values, ...rest) => {
      world.writes.push({ name, value: values[0] });
      sim[name](change(values), ...rest);
    };
  const robot = {
    simulated: true,
    read: (nowMs) => world.spoil(sim.read(nowMs)),
    write: logged("write"),
    writeVelocity: logged("writeVelocity", (values) => values.map((value) => value * world.speedShare)),
    writeTorque: logged("writeTorque", (values) => values.map((value) => value + (world.extraNm ?? 0))),
  };
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell), ...options });
  runtime.reasons$.subscribe(({ code }) => world.codes.push(code));
  const at = () => sim.read(0).q[0];
  const play = (ticks, until = () => false) => {
    const path = [];
    while (path.length < ticks && !until()) {
      world.commands.push(runtime.tick());
      path.push(at());
    }
    return path;
  };
  return Object.assign(world, { runtime, at, play, reach: (q) => play(3000, () => at() >= q) });
}

const furthest = (path, from) => Math.max(...path.map((q) => Math.abs(q - from)));

describe.each(KINDS)("an abort at 0.7 rad on the way to 0.9, under %s commands", (kind) => {
  it.each([
    ["the stop input", (arm) => Object.assign(arm, { spoil: (reading) => ({ ...reading, stop: true }) })],
    ["a person's hold", (arm) => arm.runtime.human.hold()],
    ["a driver that stops reading", (arm) => Object.assign(arm, { spoil: () => null })],
  ])("holds there for 5 s after %s", async (cause, abort) => {
    const arm = await rig(await lever(kind));
    arm.reach(0.7);
    abort(arm);
    arm.writes.length = 0;
    expect(furthest(arm.play(5000), 0.7)).toBeLessThan(0.02);
    expect(arm.writes).toHaveLength(5000);
    if (kind === "velocity") expect(arm.writes.slice(550).every(({ value }) => value === 0)).toBe(true);
    if (kind === "torque" && !cause.includes("reading")) expect(arm.writes.at(-1).value).toBeCloseTo(5, 0);
  });

  it("holds there for 5 s after a tracking tolerance is broken", async () => {
    const arm = await rig(await lever(kind, { maxFollowingError: 0.008, lagMs: 30 }));
    arm.reach(0.7);
    arm.spoil = (reading) => ({ ...reading, q: [reading.q[0] - 0.02] });
    arm.play(20, () => arm.codes.includes("ARM_DISPLACED"));
    arm.spoil = (reading) => reading;
    arm.writes.length = 0;
    expect(arm.codes[0]).toBe("ARM_DISPLACED");
    expect(furthest(arm.play(5000), 0.7)).toBeLessThan(0.02);
    expect(arm.writes).toHaveLength(5000);
  });

  it("is held by the executor alone when commands cease", async () => {
    const cell = await lever(kind);
    const arm = await rig(cell);
    arm.reach(0.7);
    const sim = await simulate(cell);
    const link = new RobotLink(sim, cell, new Inbox(), "simulated", kind);
    const path = Array.from({ length: arm.commands.length + 5000 }, (_, tick) => {
      const { q } = link.read(tick);
      link.send(arm.commands[tick] ?? null, tick);
      return q[0];
    });
    expect(furthest(path.slice(arm.commands.length), 0.7)).toBeLessThan(0.02);
  });
});

describe("a torque arm", () => {
  it("falls in the simulator when it is sent no torque, unless its driver compensates", async () => {
    const after = async (robot) => {
      const sim = await simulate(await lever("torque", robot));
      for (let tick = 0; tick < 100; tick++) sim.writeTorque([0], [0.3]);
      return sim.read(0).q[0];
    };
    expect(await after({})).toBeLessThan(0.2);
    expect(await after({ gravityMps2: [0, 0, 9.81] })).toBeGreaterThan(0.4);
    expect(await after({ compensatesGravity: true })).toBeCloseTo(0.3, 6);
  });

  it.each([{}, { compensatesGravity: true }, { gravityMps2: [9.81, 0, 0] }])(
    "never sags with %j",
    async (robot) => {
      const arm = await rig(await lever("torque", robot));
      expect(Math.min(...arm.play(3500))).toBeGreaterThan(0.2999);
      expect(arm.at()).toBeCloseTo(0.9, 4);
    },
  );

  it("is stopped as a runaway when something throws it, and settles again", async () => {
    const arm = await rig(await lever("torque"));
    arm.reach(0.5);
    arm.extraNm = 60;
    arm.play(25);
    arm.extraNm = 0;
    const path = arm.play(2000);
    expect(arm.codes[0]).toBe("RUNAWAY");
    expect(arm.commands.some(({ binding }) => binding === "TORQUE_LIMIT")).toBe(true);
    expect(arm.commands.at(-1).lease).toBeNull();
    expect(furthest(path.slice(1000), arm.commands.at(-1).sent[0])).toBeLessThan(1e-4);
  });

  it("takes one wild reading for no runaway", async () => {
    const arm = await rig(await lever("torque"));
    arm.reach(0.5);
    arm.spoil = (reading) => ({ ...reading, q: [reading.q[0] + 0.01] });
    arm.play(1);
    arm.spoil = (reading) => reading;
    arm.play(2000);
    expect(arm.codes).toEqual([]);
  });

  it("is held from the executor's readings while the gate's are frozen", async () => {
    const arm = await rig(await lever("torque"), { faults: ["stale-state=3@0.5"] });
    const path = arm.play(4500);
    expect(arm.codes).toContain("STALE_STATE");
    expect(arm.writes.every(({ name }) => name === "writeTorque")).toBe(true);
    expect(furthest(path.slice(700), arm.commands.at(-1).sent[0])).toBeLessThan(0.002);
  });

  it("has the weight that MuJoCo gives it, however it is mounted", async () => {
    const cell = await loadCell("insert");
    const [mujoco, model] = [await loadMujoco(), await compileModel(join(cell.folder, cell.robot.model))];
    const [data, placed, torque] = [
      new mujoco.MjData(model),
      new Kinematics(cell.model),
      new Float64Array(7),
    ];
    const gravityMps2 = [3, -5, -7];
    model.opt.gravity.set(gravityMps2);
    for (let pose = 0; pose < 10; pose++) {
      const q = [...Array.from({ length: 6 }, (_, joint) => 2 * Math.sin(7 * pose + 3 * joint)), 0.01];
      data.qpos.set([...q, 0.01]);
      mujoco.mj_forward(model, data);
      placed.update(q);
      new Gravity(cell.model, { gravityMps2 }).torque(placed, torque);
      for (let joint = 0; joint < 6; joint++) expect(torque[joint]).toBeCloseTo(data.qfrc_bias[joint], 9);
    }
  });

  it("carries a payload in place of its tool link", async () => {
    const { model, robot } = await lever("torque", { payload: { massKg: 2, atM: [0.2, 0, 0] } });
    const torque = new Float64Array(1);
    new Gravity(model, robot).torque(new Kinematics(model), torque);
    expect(torque[0]).toBeCloseTo(2 * 9.81 * 0.5, 9);
  });

  it("runs in a worker", async () => {
    const cell = await lever("torque");
    const runtime = await createWorkerRuntime({ cell, policy: standIn(cell) });
    expect((await runtime.run()).outcome).toBe("succeeded");
  });

  it("needs a trial card that allows its torques", async () => {
    const [byTorque, byPosition] = [
      envelopeFor(await lever("torque"), "lift"),
      envelopeFor(await lever("position"), "lift"),
    ];
    expect(excesses(byTorque, byTorque)).toEqual([]);
    expect(excesses(byTorque, byPosition)).toEqual(["lift torque", "lift torqueRate"]);
  });
});

it("a stop in contact under impedance control makes no step in torque and no spike in force", async () => {
  const arm = await rig(await loadCell("insert", { overrides: { contact: { controller: "impedance" } } }));
  const forceN = () => Math.hypot(...arm.sim.read(0).trueWrench.slice(0, 3));
  for (let pressedTicks = 0; pressedTicks < 20 && arm.commands.length < 20_000; await arm.runtime.settled()) {
    arm.play(1);
    if (arm.commands.at(-1).holder === "contact" && forceN() > 4) pressedTicks++;
  }
  const [beforeN, stoppedAt] = [forceN(), arm.commands.length];
  expect(arm.commands.at(-1).mode).toBe("impedance");
  expect(beforeN).toBeGreaterThan(4);
  arm.spoil = (reading) => ({ ...reading, stop: true });
  for (let tick = stoppedAt; tick < stoppedAt + 500; tick++) {
    arm.play(1);
    expect(forceN()).toBeLessThan(beforeN + 2);
    const steps = arm.commands[tick].torque.map(
      (torque, joint) => torque - arm.commands[tick - 1].torque[joint],
    );
    expect(furthest(steps, 0)).toBeLessThan(0.5);
  }
});

it("a velocity drive that runs 10% slow does not drift", async () => {
  const arm = await rig(await lever("velocity"));
  arm.speedShare = 0.9;
  arm.play(4000);
  // Left to itself it would be 0.06 rad short.
  expect(Math.abs(arm.at() - 0.9)).toBeLessThan(0.005);
  expect(arm.writes.at(-1).value).toBe(0);
});

describe("refusals", () => {
  it.each([
    [{ joints: { lift: { ...JOINT, torqueRate: undefined } } }, /robot\.joints\.lift.*Add torqueRate/],
    [{ compensatesGravity: undefined }, /Set robot\.compensatesGravity/],
    [{ joints: { lift: { ...JOINT, torque: 4 } } }, /lift\.torque.*cannot carry the arm/],
  ])("a torque cell with %j does not load", (robot, message) =>
    expect(lever("torque", robot)).rejects.toThrow(message),
  );

  it("impedance needs torque commands", () => {
    const overrides = { robot: { commands: ["position"] }, contact: { controller: "impedance" } };
    return expect(loadCell("insert", { overrides })).rejects.toThrow(/needs torque commands/);
  });

  it.each(["velocity", "torque"])(
    "a driver of positions gets no %s run, with faults or without",
    async (kind) => {
      const cell = await lever(kind);
      const robot = { simulated: true, read: () => null, write: () => undefined };
      for (const faults of [[], ["estop@1"]])
        await expect(createRuntime({ cell, robot, policy: standIn(cell), faults })).rejects.toThrow(
          /the driver has no `write[VT]/,
        );
    },
  );
});

describe("the record of a torque run", async () => {
  const record = newFolder();
  await (await rig(await lever("torque"), { record })).runtime.run();
  const run = await read(record);
  const at500 = (change) => edit(run, "command", ({ cycle }) => cycle === 500, change);

  it("replays, passes its audit and exports the torques", async () => {
    expect((await replay(record)).matches).toBe(true);
    expect((await audit(record)).passed).toBe(true);
    let text = "";
    for await (const block of exportTopic(record, "command")) text += block;
    const exported = text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).torque);
    expect(exported).toEqual(packetsOf(run, "command").map(({ torque }) => torque));
    expect(exported[0][0]).toBeCloseTo((5 * Math.cos(0.3)) / Math.cos(0.7), 6);
  });

  it("replays differently under other servo gains", async () => {
    const cell = await lever("torque", { joints: { lift: { ...JOINT, stiffness: 900 } } });
    const { recorded, replayed } = (await replay(record, { cell })).firstDifference;
    expect(replayed.sent).toEqual(recorded.sent);
    expect(replayed.torque).not.toEqual(recorded.torque);
  });

  it.each([
    ["too large", () => edit(run, "command", () => true, { torque: [30.01] }), /the torque is 30.01/],
    ["too sudden", () => at500(({ torque }) => ({ torque: [torque[0] + 3.2] })), /torqueRate/],
    ["missing", () => at500({ torque: null }), /not a finite torque/],
    ["not finite", () => at500({ torque: [Number.NaN] }), /not a finite torque/],
  ])("breaks P4 with a torque that is %s", async (_, doctored, message) => {
    expect((await auditInMemory(rehashed(doctored()))).promises.P4.first.message).toMatch(message);
  });

  it("has its torques in the command hash", async () => {
    const { promises } = await auditInMemory(at500(({ torque }) => ({ torque: [torque[0] + 0.001] })));
    expect([promises.P4.held, promises.P8.held]).toEqual([true, false]);
  });
});

describe("the conformance suite", () => {
  async function failures(cell, robot) {
    const failed = [];
    for (const { name, run, skip } of await robotCases({ cell, robot }))
      if (!skip) await run().catch(() => failed.push(name));
    return failed;
  }

  it("passes the simulator under every kind of command", async () => {
    expect(await failures(await lever("torque", { commands: KINDS }), simulate)).toEqual([]);
  });

  it("fails a driver that compensates gravity when the cell says it does not", async () => {
    const actual = await lever("torque", { compensatesGravity: true });
    expect(await failures(await lever("torque"), () => simulate(actual))).toContain(
      "carries the arm's weight as the cell says",
    );
  });

  it("fails a torque driver whose `write` lets go", async () => {
    const limp = async (cell) => {
      const sim = await simulate(cell);
      return Object.assign(sim, { write: (position) => sim.writeTorque([0], position) });
    };
    expect(await failures(await lever("torque"), limp)).toEqual([
      "holds the arm by itself when torques give way to `write`",
    ]);
  });
});
