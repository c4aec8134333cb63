import { join } from "node:path";
import { expect, it } from "vitest";
import { audit, createRuntime, initCell, loadCell, replay, simulate } from "../../dist/src/index.js";
import { scratchFolder } from "../stories/play.ts";

const shared = process.env.REINS_SHARED;
const THREE_DEGREES = (3 * Math.PI) / 180;
const wallAt = (atM) => ({ wall: { shape: "box", sizeM: [0.3, 0.02, 0.8], atM } });
const ready = (robot = {}) =>
  loadCell("follow", { overrides: { robot, simulation: { obstacles: wallAt([0.33, 0.14, 0.4]) } } });

/** MuJoCo's own sum of all normal forces. */
function contactForceN({ mujoco, model, data }, buffer) {
  let sumN = 0;
  for (let contact = 0; contact < data.ncon; contact++) {
    mujoco.mj_contactForce(model, data, contact, buffer);
    sumN += buffer.GetView()[0];
  }
  return sumN;
}

/** A policy turns the first joint into the wall, and never stops asking. */
async function hit(cell, speedRadps, durationS, person = null) {
  const [robot, record] = [await simulate(cell, { seed: 1 }), join(await scratchFolder(), "run")];
  const buffer = new robot.physics.mujoco.DoubleBuffer(6);
  const start = cell.simulation.startAt ?? cell.robot.home;
  const infer = ({ t }) =>
    Array.from({ length: 30 }, (_, at) =>
      start.with(0, Math.min(1.5, speedRadps * (t / 1000 + (at + 1) / 30))),
    );
  const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, record });
  const [rows, stops] = [[], []];
  let measured = 0;
  runtime.states$.subscribe(({ q }) => (measured = q[0]));
  runtime.reasons$.subscribe((reason) => reason.code === "ARM_DISPLACED" && stops.push(reason));
  runtime.commands$.subscribe(({ t, sent, holder }) => {
    rows.push({ t, holder, measured, sent: sent[0], forceN: contactForceN(robot.physics, buffer) });
    person?.(runtime, t, holder);
  });
  const summary = await runtime.run({ durationS, attended: true });
  buffer.delete();
  const { promises } = await audit(record);
  expect(Object.values(promises).flatMap(({ first }) => first ?? [])).toEqual([]);
  expect(await replay(record)).toMatchObject({ matches: true });
  const touch = rows.find(({ forceN }) => forceN > 0);
  const pastRad = Math.max(...rows.map(({ sent }) => sent)) - touch.measured;
  return {
    summary,
    rows,
    stops,
    touch,
    pastRad,
    pressedMs: rows.findLast(({ forceN }) => forceN > 0).t - touch.t,
  };
}

function expectHeldClear({ summary, rows, stops }, cell) {
  expect(summary).toMatchObject({ outcome: "held", cause: { code: "ARM_DISPLACED" } });
  expect(stops).toHaveLength(1);
  expect(cell.limits.joints).toContain(stops[0].subject);
  expect(stops[0].message).toContain(stops[0].subject);
  expect(rows.filter(({ t, holder }) => t >= stops[0].t && holder === "proposer")).toEqual([]);
  expect(rows.at(-1).forceN).toBe(0);
}

/** What the lag, the allowed error and a stop at the joint's limits come to. */
function reachRad({ robot, limits }, speedRadps) {
  const lateS = robot.lagMs / 1000 + 2 / robot.rateHz + limits.acceleration[0] / limits.jerk[0];
  const allowed = robot.collisionError + robot.joints[limits.joints[0]].sag;
  return allowed + speedRadps * lateS + speedRadps ** 2 / (2 * limits.acceleration[0]);
}

it.for([0.2, 1])(
  "stops the ready arm at a wall that the cell lacks, at %f rad/s, and takes it off",
  async (speed) => {
    const cell = await ready();
    const run = await hit(cell, speed, 4);
    expectHeldClear(run, cell);
    expect(run.pastRad).toBeLessThan(reachRad(cell, speed));
    expect(run.pressedMs).toBeLessThan(500);
  },
);

it.for([0.3, 1.5])(
  "does the same for a cheap arm in the cell that init writes, at %f rad/s",
  async (speed, { skip }) => {
    if (!shared) return skip("REINS_SHARED is not set, so there is no SO-101 model to read.");
    const robot = join(shared, "robots/so101/so101_new_calib.xml");
    const { file } = await initCell({ robot, out: join(await scratchFolder(), "cell.yaml") });
    const servo = { lagMs: 100, sag: THREE_DEGREES, calibrationError: THREE_DEGREES };
    const simulation = { servo, startAt: [0, 0, 0, 0.3, 0, 0.5], obstacles: wallAt([0.35, -0.17, 0.4]) };
    const cell = await loadCell(file, { overrides: { robot: { rateHz: 30 }, simulation } });
    const run = await hit(cell, speed, 6);
    expectHeldClear(run, cell);
    expect(run.pastRad).toBeLessThan(reachRad(cell, speed));
    expect(run.pressedMs).toBeLessThan(1500);
  },
);

it("lets a person jog an arm that may not back off free, but not further in", async () => {
  const skills = { still: { version: "1.0.0", fallbacks: ["resume"], cards: [{ name: "follow" }] } };
  const cell = await loadCell("follow", { overrides: { skills, simulation: (await ready()).simulation } });
  const person = (runtime, t, holder) => {
    if (t === 1500 || t === 2500) runtime.human.takeOver();
    if (holder === "human" && t % 100 === 0)
      runtime.human.jog({ joints: [t < 2500 ? 0.2 : -0.2, 0, 0, 0, 0, 0] });
  };
  const { rows, stops } = await hit(cell, 0.5, 3.5, person);
  expect(rows[1500].forceN).toBeGreaterThan(10);
  expect(stops).toHaveLength(2);
  expect(rows[2500].sent - rows[1500].sent).toBeLessThan(0.03);
  expect(rows[3400]).toMatchObject({ holder: "human", forceN: 0 });
});
