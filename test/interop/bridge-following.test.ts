import { expect, test } from "vitest";
import { audit, loadCell, robotAt } from "../../dist/src/index.js";
import { robotCases } from "../../dist/src/testing/api.js";
import { newFolder } from "../trial/desk.ts";
import { startBridge } from "./bridge/rig.ts";
import { startRuntime } from "./bridge/runs.ts";

const JITTERY = ["--read-ms", "10", "30"];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The times between writes, once it is sure that the arm followed with no pause, no stop and no broken limit. */
async function gapsMsWhileFollowing(rateHz, flags) {
  const bridge = await startBridge(["--rate", `${rateHz}`, ...flags]);
  const record = newFolder();
  // So that a stall of the machine is not taken for a fault.
  const robot = { rateHz, leaseTtlMs: 1000, maxLateMs: 500, maxStateAgeMs: 500 };
  const runtime = await startRuntime(bridge.url, { robot, durationS: 1.5, record });
  expect((await runtime.summary()).outcome, runtime.said()).toBe("running");
  expect(bridge.breaches()).toEqual([]);
  expect(await audit(record)).toMatchObject({ passed: true });
  const [writes, moves] = [bridge.writes(), bridge.moves()];
  const moving = writes.slice(writes.indexOf(moves[0]), writes.indexOf(moves.at(-1)) + 1);
  expect(moves).toHaveLength(moving.length);
  // The policy asks for 0.3 rad/s.
  const speeds = moving.slice(1).map(({ q }, at) => (q[0] - moving[at].q[0]) * rateHz);
  expect(Math.abs(median(speeds) - 0.3)).toBeLessThan(0.03);
  return moving.slice(1).map(({ atMs }, at) => atMs - moving[at].atMs);
}

test("follows at 1 kHz, for comparison", async () => {
  expect(median(await gapsMsWhileFollowing(1000, []))).toBeGreaterThan(0.9);
});

test.each([
  [30, "that hold the bus", ["--one-bus"]],
  [50, "that hold the bus", ["--one-bus"]],
  [100, "beside the writes", []],
])("follows as well at %i Hz, with reads of 10 to 30 ms %s", async (rateHz, _, flags) => {
  const gapsMs = await gapsMsWhileFollowing(rateHz, [...JITTERY, ...flags]);
  const periodMs = 1000 / rateHz;
  expect(Math.min(...gapsMs)).toBeGreaterThan(0.7 * periodMs);
  // A period that waited for each read would be twice as long.
  expect(median(gapsMs)).toBeLessThan(1.4 * periodMs);
});

test.each(["Simulated", "Hardware"])("a %s back end passes the robot conformance suite", async (backend) => {
  const bridge = await startBridge([], { backend });
  const cell = await loadCell("follow", { overrides: { robot: { rateHz: 50, lagMs: 100 } } });
  const cases = await robotCases({
    cell,
    robot: () => robotAt(bridge.url, cell),
    setStop: (_, on) => bridge.order(on ? "stop" : "behave"),
    paced: true,
  });
  const runnable = cases.filter(({ skip }) => !skip);
  for (const { name, run } of runnable) await expect(Promise.resolve(run()), name).resolves.toBeUndefined();
  expect(runnable.length < cases.length).toBe(backend === "Hardware");
  expect(bridge.writes().length > 0).toBe(backend === "Simulated");
});
