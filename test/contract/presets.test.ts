import { describe, expect, test } from "vitest";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { poseError } from "../../actors/geometry/pose.ts";
import { cellOf, farthest, laggingRobot, OPEN, play, refusals, rows, SEVEN, TWO_ARMS } from "./rig.ts";

const DEG = Math.PI / 180;
const clip = (value) => Math.max(-1, Math.min(1, value));

/** Each target of the first chunk, with the state measured on the tick that its action began. */
function stepsOf({ commands, states }) {
  const played = commands.filter(({ chunkId }) => chunkId === "C1");
  return played
    .filter(({ proposed }, at) => at === 0 || farthest(proposed, played[at - 1].proposed) > 0)
    .map(({ t, cycle, proposed }) => ({ t, target: proposed, measured: states[cycle - commands[0].cycle] }));
}

test("so101 speaks LeRobot's names, degrees, and a gripper from 0 to 100", async () => {
  const joints = ["wrist_roll", "shoulder_lift", "elbow_flex", "shoulder_pan", "wrist_flex"];
  const cell = await cellOf([{ name: "arm", joints, grip: "gripper" }], {
    robot: { lagMs: 100 },
    actions: { preset: "so101" },
  });
  const run = await play(cell, () => rows(20, () => [-10, 30, 45, 35, 15, 25]), 1.5);
  const motors = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"];
  expect(run.observations[0].stateNames).toEqual(motors.map((motor) => `${motor}.pos`));
  expect(
    farthest(run.observations[0].vectors.state, [...[-0.3, 0.4, 0.9, 0.7, 0.2].map((q) => q / DEG), 75]),
  ).toBeLessThan(1e-9);
  expect(
    farthest(run.commands.at(-1).sent, [...[15, 30, 45, -10, 35].map((q) => q * DEG), OPEN / 4]),
  ).toBeLessThan(1e-6);
});

test("aloha drives two arms at 50 Hz, each with a gripper from 0 to 1", async () => {
  const cell = await cellOf(TWO_ARMS, {
    robot: { lagMs: 100 },
    actions: { preset: "aloha" },
    chunks: { synchronous: true },
  });
  const { home } = cell.robot;
  const actionAt = (at) =>
    home.map((q, joint) =>
      joint === 6 ? 1 : joint === 13 ? 0.25 : q + (joint < 6 ? 0.004 : -0.002) * (at + 1),
    );
  const run = await play(cell, () => rows(50, actionAt), 1.4);
  const played = run.commands.filter(({ chunkId }) => chunkId === "C1");
  expect(run.observations[0].vectors).toEqual({ state: home.with(6, 0.75).with(13, 0.75) });
  expect(
    farthest(
      played.at(-1).sent,
      actionAt(49)
        .with(6, OPEN)
        .with(13, OPEN / 4),
    ),
  ).toBeLessThan(1e-6);
  const reached = (action) => played.find(({ sent }) => sent[0] >= actionAt(action)[0]).t;
  expect(Math.abs(reached(40) - reached(10) - 30 * 20)).toBeLessThan(8);
});

describe("droid", () => {
  const actionAt = (at) => [
    0.3,
    -0.2,
    0.1 + 0.04 * at,
    0,
    0.3 * Math.sin(at / 2),
    -0.25,
    0.2,
    at < 4 ? 0.4 : 0.6,
  ];
  const droid = (overrides = {}) =>
    cellOf(
      SEVEN,
      { robot: { lagMs: 100 }, actions: { preset: "droid" }, ...overrides },
      { acceleration: 100 },
    );

  /** The client adds each clipped action, times 0.2, to the joints as it reads them, and holds that for 1/15 s. */
  function referenceEnd(home, lagMs) {
    let [q, target] = [home.slice(0, 7), []];
    for (let at = 0; at < 8; at++) {
      target = q.map((position, joint) => position + 0.2 * clip(actionAt(at)[joint]));
      q = q.map(
        (position, joint) => target[joint] + (position - target[joint]) * Math.exp(-1000 / 15 / lagMs),
      );
    }
    return target;
  }

  test.each([100, 60, 160])(
    "ends where its client does on an arm that lags %i ms, with 100 declared",
    async (lagMs) => {
      const cell = await droid();
      const { home } = cell.robot;
      const run = await play(cell, () => rows(10, actionAt), 0.9, laggingRobot(cell, lagMs));
      const { sent } = run.commands.findLast(({ chunkId }) => chunkId === "C1");
      const reference = referenceEnd(home, lagMs);
      expect(farthest(sent.slice(0, 7), reference)).toBeLessThan(
        0.05 * farthest(home.slice(0, 7), reference),
      );
    },
  );

  test("adds each of 8 clipped actions to the state measured then, 15 a second", async () => {
    const cell = await droid();
    const wild = (at) => actionAt(at).with(6, -1.7);
    const run = await play(cell, () => rows(10, wild), 0.9);
    expect(run.observations[0].vectors).toEqual({
      "observation/joint_position": cell.robot.home.slice(0, 7),
      "observation/gripper_position": [expect.closeTo(0.25, 12)],
    });
    const steps = stepsOf(run);
    expect(steps).toHaveLength(8);
    for (const [at, { t, target, measured }] of steps.entries()) {
      const wanted = measured.map((q, joint) => q + 0.2 * clip(wild(at)[joint])).with(7, at < 4 ? OPEN : 0);
      expect(farthest(target, wanted)).toBeLessThan(1e-12);
      expect(t - steps[0].t).toBeCloseTo((at * 1000) / 15, 3);
    }
  });

  test("refuses a step that the prediction cleared, once the arm is further on than predicted", async () => {
    const cell = await droid({ robot: { lagMs: 400, home: [1.3, 0.4, 0.9, 0, 0.7, 0, 0, OPEN] } });
    const run = await play(cell, () => rows(10, () => [1, 0, 0, 0, 0, 0, 0, 0]), 0.7, laggingRobot(cell, 10));
    expect(run.chunks[0].verdict).toBe("accepted");
    expect(run.summary.reasons.POSITION_LIMIT).toBeGreaterThan(0);
    expect(Math.max(...run.commands.map(({ sent }) => sent[0]))).toBeLessThanOrEqual(1.745);
    expect(stepsOf(run).length).toBeLessThan(8);
  });
});

test("libero moves the measured tool by 5 cm and 0.5 rad a unit in the base frame, 20 times a second", async () => {
  const cell = await cellOf(SEVEN, { robot: { lagMs: 100 }, actions: { preset: "libero" } });
  const actionAt = (at) => [-0.2, 0.1, at === 2 ? -1.4 : -0.3, 0.05, -0.04, 0.1, at < 3 ? -0.9 : 0.2];
  const run = await play(cell, () => rows(10, actionAt), 0.8);
  const kinematics = new Kinematics(cell.model);
  const poseAt = (q) => {
    kinematics.update(q);
    return kinematics.toolPose();
  };
  const {
    position,
    quaternion: [w, ...axis],
  } = poseAt(cell.robot.home);
  const turn = axis.map((part) => (part * 2 * Math.acos(w)) / Math.sqrt(1 - w * w));
  expect(
    farthest(run.observations[0].vectors["observation/state"], [...position, ...turn, 0.03, -0.03]),
  ).toBeLessThan(1e-9);
  expect(refusals(run)).toEqual([]);
  const steps = stepsOf(run);
  expect(steps).toHaveLength(5);
  for (const [at, { t, target, measured }] of steps.entries()) {
    const moved = new Float64Array(6);
    poseError(poseAt(measured), poseAt(target), moved);
    const wanted = actionAt(at)
      .slice(0, 6)
      .map((value, index) => clip(value) * (index < 3 ? 0.05 : 0.5));
    expect(farthest([...moved], wanted)).toBeLessThan(1e-5);
    expect(target[7]).toBe(at < 3 ? OPEN : 0);
    expect(t - steps[0].t).toBeCloseTo(at * 50, 3);
  }
});
