import { describe, expect, test } from "vitest";
import { cellOf, farthest, laggingRobot, OPEN, play, refusals, rows, THREE } from "./rig.ts";

const DEG = Math.PI / 180;

describe("the same joints in another order", () => {
  const target = [0.3, 0.1, 0.2];
  const COUNT = 12;
  const stepTo = (state, share) => target.map((to, at) => share * (to - state[at]));
  const answers = {
    absolute: () => rows(COUNT, () => target),
    observed: ({ state }) => rows(COUNT, () => stepTo(state, 1)),
    previous: ({ state }) => rows(COUNT, (at) => stepTo(state, at < 4 ? 1 / 4 : 0)),
    velocity: ({ state }) => rows(COUNT, () => stepTo(state, 2)),
    measured: ({ state }) => rows(COUNT, () => stepTo(state, 0.15)),
  };
  const cases = Object.keys(answers).flatMap((anchor) =>
    [{ merge: "replace" }, { merge: "blend" }, { synchronous: true }].map((chunks) => [anchor, chunks]),
  );

  test.each(cases)("%s actions, played with %j, reach the joints of their names", async (anchor, chunks) => {
    const cell = await cellOf(THREE, {
      robot: { rateHz: 100, home: [0.05, 0.1, 0.15] },
      actions: { names: ["elbow", "pan", "lift"], anchor },
      chunks,
    });
    const run = await play(cell, answers[anchor], 3);
    expect(refusals(run)).toEqual([]);
    expect(run.observations[0]).toMatchObject({
      state: [0.15, 0.05, 0.1],
      stateNames: ["elbow", "pan", "lift"],
    });
    expect(farthest(run.robot.q, [0.1, 0.2, 0.3])).toBeLessThan(0.002);
  });

  test("a joint that is not named keeps its command, although it sags", async () => {
    const cell = await cellOf(THREE, { actions: { names: ["_", "lift"], width: 4 } });
    const run = await play(cell, () => rows(10, () => [9, 0.5, 9, 9]), 1.5, laggingRobot(cell, 50, 0.03));
    expect(farthest(run.commands.at(-1).sent, [0.2, 0.5, 0.9])).toBeLessThan(1e-6);
  });

  test("zero velocity holds the command of an arm that sags", async () => {
    const cell = await cellOf(THREE, { actions: { anchor: "velocity" } });
    const run = await play(cell, () => rows(10, () => [0, 0, 0]), 1.5, laggingRobot(cell, 50, 0.03));
    expect(run.chunks.length).toBeGreaterThan(3);
    expect(farthest(run.commands.at(-1).sent, cell.robot.home)).toBeLessThan(1e-6);
  });
});

describe("a relative chunk keeps one anchor", () => {
  test.each([1, 1.005])("with the arm at %f when the reply comes", async (arrivedAt) => {
    const cell = await cellOf(THREE, {
      robot: { home: [1, 0.4, 0.9] },
      actions: { names: ["pan"], anchor: "observed" },
      chunks: { synchronous: true },
    });
    const robot = laggingRobot(cell);
    const answer = (_, request) => {
      if (request === 0) robot.q = robot.q.with(0, arrivedAt);
      return { actions: [[0.01], [0.02], [0.03]], latencyMs: 5 };
    };
    const run = await play(cell, answer, 1.5, robot);
    const targetsOf = (id) =>
      run.commands.filter(({ chunkId }) => chunkId === id).map(({ proposed }) => proposed[0]);
    expect(run.observations[0].state).toEqual([1]);
    for (const target of [1.01, 1.02])
      expect(targetsOf("C1").some((at) => Math.abs(at - target) < 0.0006)).toBe(true);
    expect(Math.max(...targetsOf("C1"))).toBeCloseTo(1.03, 9);
    expect(Math.max(...targetsOf("C2"))).toBeCloseTo(run.observations[1].state[0] + 0.03, 9);
  });
});

describe("degrees sent to a radian robot", () => {
  const arms = [{ ...THREE[0], grip: "grip" }];
  const robot = { home: [0.2, 0.4, 1.65, OPEN] };
  const answer = () => rows(15, () => [0.2 / DEG, 0.4 / DEG, 95, 50]);

  test("declared, they convert both ways", async () => {
    const cell = await cellOf(arms, { robot, actions: { unit: "deg", gripper: { range: [0, 100] } } });
    const run = await play(cell, answer, 1);
    expect(farthest(run.observations[0].state, [11.459, 22.918, 94.538, 100])).toBeLessThan(0.001);
    expect(farthest(run.commands.at(-1).sent, [0.2, 0.4, 1.658, OPEN / 2])).toBeLessThan(1e-4);
  });

  test("undeclared, they are refused and not clamped", async () => {
    const cell = await cellOf(arms, { robot: { home: [0, 0, 1.65, OPEN] } });
    const run = await play(cell, () => rows(15, () => [0, 0, 95, 50]), 0.5);
    expect(refusals(run)[0]).toBe(
      "elbow: action 0 asks 95.0 rad, the limit is 1.745. Is the policy in degrees? Set actions.unit.",
    );
    expect(run.commands.every(({ sent }) => sent[2] === 1.65)).toBe(true);
  });
});

describe("an encoder that rolls over", () => {
  const TICK = (2 * Math.PI) / 4096;
  const readingOf = (ticks) => (ticks - 2048) * TICK;

  async function rollOver(wraps) {
    const cell = await cellOf(
      THREE,
      { robot: { home: [readingOf(4090), 0.4, 0.9], joints: { pan: { wraps } } } },
      { range: 4 },
    );
    const ticksAt = (nowMs) => (nowMs < 300 ? 4090 : nowMs < 400 ? 4095 : 3);
    const robot = laggingRobot(cell);
    robot.read = (nowMs) => ({ q: robot.q.with(0, readingOf(ticksAt(nowMs))), atMs: nowMs });
    const run = await play(
      cell,
      ({ state }) => rows(15, (at) => state.with(1, state[1] + 0.005 * at)),
      1.2,
      robot,
    );
    for (const { state } of run.observations) expect(state[0]).toBeGreaterThan(3.13);
    for (const { sent } of run.commands) expect(sent[0]).toBeGreaterThan(3.13);
    return run;
  }

  test("counts 4095 to 3 as four ticks where the joint wraps", async () => {
    const run = await rollOver(true);
    expect(run.summary.outcome).toBe("running");
    expect(run.observations.at(-1).state[0]).toBeCloseTo(readingOf(4099), 12);
  });

  test("is a sensor fault that stops the motion anywhere else", async () => {
    const { summary, commands } = await rollOver(false);
    expect(summary.reasons.SENSOR_FAULT).toBe(1);
    expect(summary.outcome).not.toBe("running");
    expect(commands.filter(({ t, holder }) => t > 405 && holder !== "NONE")).toEqual([]);
  });
});

describe("a slow first reply", () => {
  const SPEED = 0.01;

  test("starts at action 0, and later chunks skip what was played meanwhile", async () => {
    const cell = await cellOf(THREE, {
      robot: { home: [-1.5, 0.4, 0.9], lagMs: 0 },
      actions: { names: ["pan"] },
      observation: { committed: true },
    });
    const answer = ({ state }, request) => ({
      actions: rows(30, (at) => [state[0] + SPEED * (at + 1)]),
      latencyMs: request === 0 ? 700 : 300,
    });
    const { chunks, observations, commands } = await play(cell, answer, 5);
    expect(chunks[0]).toMatchObject({ verdict: "accepted", skippedActions: 0 });
    expect(chunks.length).toBeGreaterThan(7);
    for (const [at, { t, skippedActions }] of chunks.entries()) {
      const played =
        (commands.findLast((command) => command.t <= t).sent[0] - observations[at].state[0]) / SPEED;
      expect(skippedActions).toBe(Math.floor(played + 1e-3));
    }
    expect(observations.slice(0, 4).map(({ committed }) => committed.delaySteps)).toEqual([0, 21, 9, 9]);
  });
});

describe("the committed prefix", () => {
  test.each(["absolute", "observed"])(
    "is the rest of the playing chunk, in the policy's %s degrees",
    async (anchor) => {
      const cell = await cellOf(THREE, {
        robot: { lagMs: 0 },
        actions: { names: ["lift", "pan"], width: 3, unit: "deg", anchor },
        observation: { committed: true },
      });
      const baseOf = ({ state }) => (anchor === "absolute" ? [0, 0] : state);
      const answer = (seen) =>
        rows(30, (at) => [...seen.state.map((q, joint) => q + 0.5 * (at + 1) - baseOf(seen)[joint]), 7]);
      const [first, second] = (await play(cell, answer, 1)).observations;
      expect(first.committed).toEqual({ actions: [], delaySteps: 0 });
      const played = Math.round((second.state[0] - first.state[0]) / 0.5);
      expect(second.committed.actions).toHaveLength(30 - played);
      for (const [at, action] of second.committed.actions.entries()) {
        const wanted = first.state.map((q, joint) => q + 0.5 * (played + at + 1) - baseOf(second)[joint]);
        expect(farthest(action, [...wanted, 7])).toBeLessThan(1e-9);
      }
    },
  );
});
