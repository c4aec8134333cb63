import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { audit, createRuntime, loadCell, openRecord, replay, robotAt } from "../../dist/src/index.js";

const ROOT = join(import.meta.dirname, "../..");
const PYTHON = join(ROOT, ".venv/bin/python");
const env = { ...process.env, MUJOCO_GL: "osmesa", PYTHONPATH: join(import.meta.dirname, "gym") };
const GYM = ["-m", "reins_bridge", "gym", "--port", "0"];
const FETCH = ["--tool", "obs.achieved_goal", "--camera", "front=render"];
const run = (command, args) => promisify(execFile)(command, args, { cwd: ROOT, env });
const newPath = (name) => join(mkdtempSync(join(tmpdir(), "lockstep-")), name);

async function listen(...args) {
  const child = spawn(PYTHON, args, { cwd: ROOT, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  for await (const line of createInterface(child.stdout))
    if (line.includes("://")) return line.split(" ").at(-1);
  await once(child, "close");
  throw new Error(errors);
}

async function spied(maker, flags, kwargs = {}) {
  const log = newPath("log");
  const made = ["--make", `spies:${maker}`, "--kwargs", JSON.stringify({ log, ...kwargs })];
  return { log, url: await listen(...GYM, ...made, ...flags) };
}

/** The last `count` episodes that an environment wrote down. */
function episodesIn(log, count) {
  const episodes = [];
  for (const line of readFileSync(log, "utf8").trim().split("\n")) {
    const { seed, image, action, success } = JSON.parse(line);
    if (seed !== undefined) episodes.push({ seed, images: [], actions: [], success: false });
    if (image) episodes.at(-1).images.push(image);
    if (action) Object.assign(episodes.at(-1), { success }).actions.push(action);
  }
  return episodes.slice(-count);
}

async function reach(robot, policy, episodes, seed) {
  const out = newPath("run");
  const flags = ["--robot", robot, "--policy", policy, "--episodes", `${episodes}`, "--seed", `${seed}`];
  const args = ["dist/src/cli/main.js", "run", "examples/gym/cell.yaml", ...flags, "--out", out, "--json"];
  return { out, ...JSON.parse((await run(process.execPath, args)).stdout) };
}

function expectClose(actions, wanted, tolerance) {
  expect(actions.map((row) => row.length)).toEqual(wanted.map((row) => row.length));
  const errors = actions.flatMap((row, step) => row.map((value, at) => Math.abs(value - wanted[step][at])));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}

const examplePolicy = () => listen("examples/gym/policy.py", "--port", "0");

it("runs a policy that steers from pixels on FetchReach as a plain loop does", async () => {
  const plainLog = newPath("log");
  const [{ url, log }, policy] = await Promise.all([
    spied("fetch", FETCH),
    examplePolicy(),
    run(PYTHON, ["test/interop/gym/plain_loop.py", "3", "5", plainLog]),
  ]);
  const summary = await reach(url, policy, 5, 3);
  const [seen, plain] = [episodesIn(log, 5), episodesIn(plainLog, 5)];
  expect(seen.map(({ seed }) => seed)).toEqual([3, 4, 5, 6, 7]);
  for (const [at, { actions }] of seen.entries()) expectClose(actions, plain[at].actions, 1e-5);
  expect(summary.episodes.list).toMatchObject(
    plain.map(({ success }) => ({ verdict: success ? "success" : "failure", decidedBy: "environment" })),
  );
  expect(summary.episodes.counts.success).toBeGreaterThanOrEqual(4);
  expect(Object.keys(summary.reasons).filter((code) => code !== "QUEUE_PURGED")).toEqual([]);

  const shown = [];
  for await (const batch of (await openRecord(summary.out)).messages(["request"]))
    shown.push(...batch.map(({ packet }) => packet.frames[0].hash));
  const everyFifth = ({ images }) => images.slice(0, -1).filter((_, step) => step % 5 === 0);
  expect(shown).toEqual(seen.flatMap(everyFifth));

  const audited = await audit(summary.out);
  expect(audited.passed, JSON.stringify(audited.promises)).toBe(true);
  for (const { unchecked } of [audited, summary.executor])
    expect(unchecked.join()).toMatch(/jerks.*self-collision.*clearance/);
  expect((await replay(summary.out)).matches).toBe(true);
  expect((await reach(url, policy, 5, 3)).commandHash).toBe(summary.commandHash);

  // Between runs too there is a picture to check a policy with.
  const check = ["check", "examples/gym/cell.yaml", "--robot", url, "--policy", policy, "--json"];
  expect(JSON.parse((await run(process.execPath, ["dist/src/cli/main.js", ...check])).stdout).passed).toBe(
    true,
  );
}, 120_000);

it("fails each episode at the environment's own limit when the frames are black", async () => {
  const [{ url, log }, policy] = await Promise.all([spied("fetch", FETCH, { black: true }), examplePolicy()]);
  const { episodes } = await reach(url, policy, 2, 3);
  expect(episodes.list).toMatchObject(Array(2).fill({ verdict: "failure", decidedBy: "environment" }));
  expect(episodesIn(log, 2).map(({ actions }) => actions.length)).toEqual([50, 50]);
}, 120_000);

async function play(url, file, overrides, infer, episodes) {
  const [cell, record] = [await loadCell(join(ROOT, "examples/gym", file), { overrides }), newPath("run")];
  const runtime = await createRuntime({
    cell,
    robot: await robotAt(url, cell),
    policy: infer,
    episodes,
    record,
  });
  const summary = await runtime.run();
  expect((await audit(record)).passed).toBe(true);
  return summary;
}

const LIBERO = [
  ...["--tool", "obs.robot0_eef_pos", "--turn", "obs.robot0_eef_quat", "--open-action", "-1"],
  ...["--finger", "obs.robot0_gripper_qpos[0]", "--camera", "front=obs.agentview_image"],
  ...["--success", "terminated", "--settle-steps", "2"],
];

it("gives an environment with LIBERO's calls each step, turn and grip, and shows its very step", async () => {
  const { url, log } = await spied("LiberoShaped", LIBERO);
  const chunk = [0, 1, 2, 3, 4].map((row) => [
    0.9,
    -0.5,
    (-1) ** row,
    0.2,
    -0.1 * row,
    0.6,
    row < 2 ? 1 : -1,
  ]);
  const shown = [];
  const infer = ({ images }) => {
    shown.push(images["observation/image"].data[0]);
    return chunk;
  };
  const { outcome } = await play(url, "libero.yaml", {}, infer, 3);
  expect(outcome).toBe("succeeded");
  expect(shown).toEqual([2, 7, 2, 7, 2, 7]);
  const settle = [0, 0, 0, 0, 0, 0, -1];
  for (const { actions } of episodesIn(log, 3))
    expectClose(actions, [settle, settle, ...chunk, ...chunk], 0.01);
}, 60_000);

it("sends joint positions as they are, within the cell's limits, until the environment terminates", async () => {
  const { url, log } = await spied("servos", ["--state", "obs.agent_pos", "--joints", "yaw,x:m"]);
  const wide = { velocity: 40, acceleration: 4000, jerk: 400_000 };
  const overrides = {
    robot: { joints: { x: { upper: 0.25 }, y: null, z: null, yaw: wide }, home: [0, 0] },
    ...{ world: null, cameras: null, actions: { anchor: "absolute", scale: 1, width: 2 } },
  };
  const chunk = (last) => [0.02, 0.1, 0.05, 0.1, 0.2, last].map((x, row) => [x, 0.1 * (row % 2)]);
  const { episodes } = await play(url, "cell.yaml", overrides, () => chunk(0.3));
  expect(episodes.list).toMatchObject([{ verdict: "failure", decidedBy: "environment" }]);
  const wanted = chunk(0.25).map((row) => row.reverse());
  expectClose(episodesIn(log, 1)[0].actions, wanted, 1e-4);

  const paced = await loadCell(join(ROOT, "examples/gym/cell.yaml"), {
    overrides: { ...overrides, robot: { ...overrides.robot, lockstep: false } },
  });
  await expect(robotAt(url, paced)).rejects.toThrow(/robot\.lockstep/);
}, 60_000);

it.for([
  [["NoSuch-v0", "--tool", "obs"], /NoSuch-v0 could not be made/],
  [["Pendulum-v1", "--tool", "obs"], /actions of shape \(1,\), and the flags describe 3/],
  [["Pendulum-v1", "--state", "obs", "--joints", "a"], /--state obs: it has 3 numbers, and needs 1/],
  [
    ["Pendulum-v1", "--state", "obs[0]", "--joints", "a"],
    /--success info.is_success: there is no "is_success"/,
  ],
])("refuses %j, and says why", { timeout: 60_000 }, async ([flags, words]) => {
  const { code, stderr } = await run(PYTHON, [...GYM, ...flags]).catch((error) => error);
  expect([code, stderr.includes("Traceback")]).toEqual([2, false]);
  expect(stderr).toMatch(words);
});

it("takes a render_mode in --kwargs beside a camera that renders", async () => {
  const kwargs = JSON.stringify({ render_mode: "rgb_array", width: 32, height: 32 });
  const url = await listen(...GYM, "gymnasium_robotics:FetchReach-v4", ...FETCH, "--kwargs", kwargs);
  expect(url).toMatch(/^bridge:/);
}, 60_000);
