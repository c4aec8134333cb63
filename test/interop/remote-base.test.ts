import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { BaseExecutor } from "../../dist/actors/executor/base-executor.js";
import * as api from "../../dist/src/index.js";
import { auditInMemory, brokenIn, edit, packetsOf, read } from "../audit/doctor.ts";
import { reins, scratch } from "../cli/reins.ts";
import { eventually, launch, ROOT } from "./bridge/rig.ts";

const { createRuntime, loadCell, robotAt, serveBase, serveRobot, simulate, standIn } = api;
const cell = await loadCell("deliver");
const newPath = () => join(scratch, `${Math.random()}`);

async function served(robot, options = {}, serve = serveRobot) {
  const server = await serve(robot, { cell, port: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

const runtimeOn = (robot, options = {}) =>
  createRuntime({ cell, robot, seed: 1, policy: standIn(cell, { seed: 1 }), ledger: newPath(), ...options });

it("delivers through two executors in lockstep, which never move together and take each key once", async () => {
  const simulator = await simulate(cell, { seed: 1 });
  const [moved, keys] = [
    { arm: new Set(), base: new Set() },
    { arm: [], base: [] },
  ];
  let last = null;
  const { url } = await served(simulator, {
    lockstep: true,
    onKey: (key, executor) => keys[executor].push(key),
    onWrite(values, nowMs, executor) {
      if (executor === "base" ? values.some(Boolean) : last && `${last}` !== `${values}`)
        moved[executor].add(nowMs);
      if (executor === "arm") last = values;
    },
  });
  const { stdout } = await reins(
    "run",
    "deliver",
    "--seed",
    "1",
    "--robot",
    url,
    "--ledger",
    newPath(),
    "--out",
    newPath(),
    "--json",
  );
  expect(JSON.parse(stdout)).toMatchObject({ cause: null, outcome: "succeeded", clock: "virtual" });
  expect(simulator.truth().delivered).toBe(true);
  expect(Math.min(moved.arm.size, moved.base.size, keys.arm.length)).toBeGreaterThan(3);
  expect([...moved.arm].filter((nowMs) => moved.base.has(nowMs))).toEqual([]);
  expect(keys.base).toEqual([...new Set(keys.arm)]);
}, 90_000);

it.each([
  ["base", "SIGKILL"],
  ["base", "SIGSTOP"],
  ["arm", "SIGKILL"],
  ["arm", "SIGSTOP"],
])(
  "stops when the process of the %s gets %s in a drive",
  async (victim, signal) => {
    const overrides = { robot: { leaseTtlMs: 400, maxStateAgeMs: 400 } };
    const patient = await loadCell("deliver", { overrides });
    const script = join(ROOT, "test/interop/remote/half.mjs");
    const [arm, base] = ["arm", "base"].map((half) =>
      launch(process.execPath, [script, half, JSON.stringify(overrides)]),
    );
    for (const made of [arm, base]) await eventually(() => expect(made.lines, made.stderr).not.toEqual([]));
    const robot = await robotAt(arm.lines[0].text, patient, { base: base.lines[0].text });
    const running = (await runtimeOn(robot, { cell: patient })).run();
    await eventually(() => expect(Math.hypot(...(base.lines.at(-1).velocity ?? []))).toBeGreaterThan(0.05));
    ({ arm, base })[victim].child.kill(signal);
    const { outcome, cause } = await running;
    expect(outcome).not.toBe("succeeded");
    expect(cause.message).toContain(victim === "base" ? "the base of cell" : "the robot of cell");
    expect(new Set(arm.lines.slice(1).map(({ position }) => `${position}`)).size).toBe(1);
    if (victim === "arm") await eventually(() => expect(base.lines.at(-1).velocity).toEqual([0, 0, 0]));
  },
  40_000,
);

it("writes nothing to a real base under a simulated arm without a card", async () => {
  const simulator = await simulate(cell);
  const writes = [];
  const wheels = { read: (nowMs) => simulator.base.read(nowMs), write: (velocity) => writes.push(velocity) };
  const base = await served(wheels, {}, serveBase);
  const { url } = await served({ simulated: true, read: (nowMs) => simulator.read(nowMs), write() {} });
  const runtime = await runtimeOn(await robotAt(url, cell, { base: base.url }));
  expect((await runtime.run({ durationS: 0.5 })).trial.refusal).toMatch(/no trial card/);
  expect(writes).toEqual([]);
  await expect(serveBase(wheels, { cell, port: 0, lockstep: true })).rejects.toThrow(/Only a simulator/);
});

it("says to serve the same cell, and tells an arm from a base", async () => {
  const follow = await loadCell("follow");
  const other = await served(await simulate(follow), { cell: follow });
  await expect(robotAt(other.url, cell)).rejects.toThrow(/"follow".*Serve the same cell/);
  const { baseUrl } = await served(await simulate(cell));
  await expect(robotAt(baseUrl, cell)).rejects.toThrow(/is a base. Give the URL of an arm/);
});

it("records what the wheels got after a base has braked by itself", async () => {
  const { next } = BaseExecutor.prototype;
  const played = new Map();
  const isLost = (cycle) => cycle >= 100 && cycle < 105;
  const spy = vi.spyOn(BaseExecutor.prototype, "next").mockImplementation(function (command, nowMs) {
    const velocity = next.call(this, isLost(command?.cycle) ? null : command, nowMs);
    if (command) played.set(command.cycle, velocity);
    return velocity;
  });
  onTestFinished(() => spy.mockRestore());
  const { url } = await served(await simulate(cell, { seed: 1 }), { lockstep: true });
  const record = newPath();
  const runtime = await runtimeOn(await robotAt(url, cell), { record });
  const { commandHash } = await runtime.run({ durationS: 1.5 });
  const run = await read(record);
  const recorded = new Map(packetsOf(run, "command").map(({ cycle, base }) => [cycle, base]));
  const isDiverged = ({ input }) => input.type === "base.diverged";
  const diverged = packetsOf(run, "input").filter(isDiverged);
  expect(diverged.map(({ cycle }) => cycle)).toEqual([101, 102, 103, 104, 105]);
  for (const { cycle, input } of diverged) recorded.set(cycle - 1, input.velocity);
  for (const [cycle, velocity] of played) expect(recorded.get(cycle), `cycle ${cycle}`).toEqual(velocity);
  expect((await api.replay(record)).commandHash).toBe(commandHash);
  expect(brokenIn(await auditInMemory(run))).toEqual([]);
  const faster = edit(run, "input", isDiverged, { input: { type: "base.diverged", velocity: [0.29, 0, 0] } });
  expect((await auditInMemory(faster)).promises.P4.first.message).toContain("own speed");
}, 60_000);
