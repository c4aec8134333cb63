import { expect, it } from "vitest";
import { createRuntime, createWorkerRuntime, InputError, loadCell, standIn } from "../../dist/src/index.js";
import { StrictRobot } from "../charts/strict-robot.ts";
import { collect, host, turning } from "../embedding/host.ts";

const cellWith = (overrides, name = "follow") =>
  loadCell(name, { overrides: { ...overrides, robot: { rateHz: 100, ...overrides.robot } } });
const cell = await cellWith({ episodes: { timeLimitS: 0.5, prompts: ["left", "right"] } });
/** The height of the tool at which the fingertips are a millimetre into the table. */
const TOUCHING_M = 0.009;
const verdictsOf = ({ episodes }) => episodes.list.map(({ verdict, decidedBy }) => `${verdict} ${decidedBy}`);

/** An ideal robot whose readings also carry `extra`. */
function robotWith(extra, more = {}) {
  const robot = new StrictRobot(cell);
  const read = (nowMs) => ({ ...robot.read(nowMs), ...extra });
  return { simulated: true, read, write: (q) => robot.write(q), ...more };
}

it("starts each episode at the start pose, with a new epoch, a reset policy and its own prompt", async () => {
  const start = cell.robot.home.with(0, 0.2);
  const own = await cellWith({ episodes: { ...cell.episodes, start } });
  const firsts = new Map();
  let resets = 0;
  const infer = (seen) => {
    if (!firsts.has(seen.episode)) firsts.set(seen.episode, seen);
    return turning(seen);
  };
  const policy = { simulated: true, infer, reset: () => void resets++ };
  const { runtime, robot } = await host({ cell: own, policy, episodes: 4 });
  runtime.episodes$.subscribe(({ number }) => number === 2 && runtime.human.nextPrompt("up"));
  const { outcome, episodes } = await runtime.run();
  const seen = [...firsts.values()];
  expect(seen.map(({ prompt }) => prompt)).toEqual(["left", "right", "up", "right"]);
  expect(new Set(seen.map(({ epoch }) => epoch)).size).toBe(4);
  for (const { q } of seen) expect(q[0]).toBeCloseTo(0.2, 4);
  expect(resets).toBe(3);
  expect(outcome).toBe("running");
  expect(episodes).toMatchObject({ run: 4, counts: { unknown: 4 }, successRate: 0 });
  expect(robot.q[0]).toBeCloseTo(0, 4);
});

it("counts the environment's flag only in the episode in which it came on", async () => {
  const extra = { success: false };
  const resetScene = async (episode) => {
    await new Promise((resolve) => setTimeout(resolve, 5));
    if (episode === 3) extra.success = false;
  };
  const { runtime } = await host({ cell, robot: robotWith(extra, { resetScene }), episodes: 3 });
  runtime.requests$.subscribe(() => Object.assign(extra, { success: true }));
  expect(verdictsOf(await runtime.run())).toEqual([
    "success environment",
    "unknown null",
    "success environment",
  ]);
});

it("waits for a person who is there, to reset the scene and to give the verdict", async () => {
  const { runtime, step } = await host({ cell, episodes: 1 });
  expect((await step(200)).card).toBe("episode-reset");
  runtime.human.approve();
  expect((await step(300)).card).toBe("episode-cut");
  runtime.human.verdict("success");
  await step(300);
  const summary = await runtime.close();
  expect([summary.outcome, ...verdictsOf(summary)]).toEqual(["succeeded", "success person"]);
});

it("gives each episode its own recovery budget and deadline", async () => {
  const skills = { follow: { version: "1.0.0", deadlineS: 1.5, cards: [{ name: "follow" }] } };
  const own = await cellWith({ skills, recovery: { maxRecoveries: 1 }, episodes: { timeLimitS: 0.8 } });
  let failedIn = 0;
  const infer = (seen) => {
    if (failedIn === seen.episode) return turning(seen);
    failedIn = seen.episode;
    throw new Error("once an episode");
  };
  const { runtime } = await host({ cell: own, policy: { simulated: true, infer }, episodes: 3 });
  expect(await runtime.run()).toMatchObject({
    outcome: "running",
    reasons: { POLICY_ERROR: 3 },
    episodes: { counts: { unknown: 3 } },
  });
});

it("aborts the episode in which a camera freezes, and names the camera", async () => {
  const own = await cellWith({ cameras: { wrist: { maxAgeMs: 2000 } } });
  const { runtime } = await host({ cell: own, episodes: 2 });
  runtime.states$.subscribe(({ t }) => {
    const data = Uint8Array.of(Math.min(t, 500) / 10, 1, 2);
    runtime.pushFrame("wrist", { data, width: 1, height: 1, atMs: performance.now() });
  });
  const reasons = collect(runtime.reasons$);
  expect(await runtime.run()).toMatchObject({
    outcome: "held",
    episodes: { run: 1, successRate: 0, list: [{ verdict: "aborted", reason: "STALE_CAMERA" }] },
  });
  expect(reasons.find(({ code }) => code === "STALE_CAMERA").subject).toBe("wrist");
});

it("goes on for over a minute with a policy that never moves the arm", async () => {
  const own = await cellWith({ robot: { rateHz: 20 }, episodes: { timeLimitS: 35 } });
  const policy = { simulated: true, infer: ({ q }) => Array(30).fill(q) };
  const { runtime } = await host({ cell: own, policy, episodes: 2 });
  expect(await runtime.run()).toMatchObject({ outcome: "running", cause: null, episodes: { run: 2 } });
});

it("goes on to the next episode when a person resumes after an aborted one", async () => {
  const extra = { stop: false };
  const { runtime, step } = await host({ cell, robot: robotWith(extra, { resetScene() {} }), episodes: 2 });
  await step(40);
  for (const act of [
    () => (extra.stop = true),
    () => (extra.stop = false),
    runtime.human.reset,
    runtime.human.resume,
  ]) {
    act();
    await step(30);
  }
  const { outcome, episodes } = await runtime.run();
  expect(outcome).toBe("running");
  expect(episodes.list).toMatchObject([
    { verdict: "aborted", reason: "EXTERNAL_STOP" },
    { verdict: "unknown" },
  ]);
});

it("stops the robot when the scene cannot be reset", async () => {
  const robot = robotWith({}, { resetScene: () => Promise.reject(new Error("the tray is stuck")) });
  const { runtime } = await host({ cell, robot, episodes: 1 });
  const { outcome, cause } = await runtime.run();
  expect([outcome, cause.message]).toEqual(["failed", "resetScene failed: the tray is stuck"]);
});

it.each(["signal", "close"])(
  "stops waiting for a scene's reset at a %s",
  { timeout: 20_000 },
  async (way) => {
    const interrupt = new AbortController();
    const resetScene = () => {
      setTimeout(() => (way === "signal" ? interrupt.abort() : runtime.close()), 5);
      return new Promise(() => undefined);
    };
    const { runtime } = await host({ cell, robot: robotWith({}, { resetScene }), episodes: 1 });
    const { cause } = await runtime.run({ signal: interrupt.signal });
    expect(cause.code).toBe("INTERRUPTED");
  },
);

it("returns from touching the table with the gripper closed", async () => {
  const { model } = await loadCell("insert");
  const touch = [
    {
      links: model.links.map(({ name }) => name).filter((name) => /finger/.test(name)),
      surfaces: ["table"],
      depthM: 0.004,
    },
  ];
  const moves = [{ gripper: "closed" }, { to: "low", offsetM: [0, 0, 0.05] }, { to: "low", straight: true }];
  const cards = [{ name: "press", holder: "task", touch, moves }];
  const world = {
    workspace: { minM: [0.1, -0.45, -0.02] },
    frames: { low: { atM: [0.3, -0.25, TOUCHING_M], rpyRad: [Math.PI, 0, 0] } },
  };
  const own = await cellWith(
    { world, skills: { insert: null, press: { version: "1.0.0", cards } } },
    "insert",
  );
  const { runtime, robot } = await host({ cell: own, episodes: 2 });
  const { outcome, reasons, episodes } = await runtime.run();
  expect([outcome, reasons, episodes.counts.unknown]).toEqual(["running", {}, 2]);
  for (const [joint, at] of own.robot.home.entries()) expect(robot.q[joint]).toBeCloseTo(at, 4);
});

it("runs in a worker", async () => {
  const runtime = await createWorkerRuntime({ cell, policy: standIn(cell), episodes: 2 });
  runtime.requests$.subscribe(() => runtime.human.verdict("success"));
  const summary = await runtime.run();
  expect([summary.outcome, ...verdictsOf(summary)]).toEqual([
    "succeeded",
    "success person",
    "success person",
  ]);
});

it("refuses a count, a verdict or a start pose that makes no sense", async () => {
  for (const episodes of [0, 1.5, "3"]) await expect(host({ episodes })).rejects.toThrow(/whole number/);
  const runtime = await createRuntime({ cell, robot: robotWith({}), policy: turning });
  expect(() => runtime.human.verdict(true)).toThrow(InputError);
  await runtime.close();
  await expect(cellWith({ episodes: { start: [0] } })).rejects.toThrow(/episodes\.start/);
});
