import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { scratch } from "../cli/reins.ts";
import { eventually, PYTHON } from "./bridge/rig.ts";
import { isolate, whyNoRos } from "./ros2/namespace.ts";

const HERE = import.meta.dirname;
const overrides = { robot: { rateHz: 50, leaseTtlMs: 600, maxStateAgeMs: 600 } };
const FLAGS = "--port 0 --id cart --calibration c1 --max-age-ms 500".split(" ");
const NAVIGATING = ["nested_navigation:Base", "--navigate-action", "navigate_to_pose"];

const missing = whyNoRos();
if (missing) process.stderr.write(`Skipping the ROS 2 tests: ${missing}.\n`);
beforeEach(({ skip }) => skip(missing !== null, `${missing}`));

async function start([backend, ...flags], durationS?) {
  const inside = await isolate();
  const node = inside(PYTHON, join(HERE, "ros2/mobile_base.py"), ...flags);
  const bridge = inside(PYTHON, "-m", "reins_bridge", backend, ...FLAGS, ...flags);
  const arm = inside(process.execPath, join(HERE, "remote/half.mjs"), "arm", JSON.stringify(overrides));
  for (const made of [node, bridge, arm])
    await eventually(() => expect(made.lines, made.stderr).not.toEqual([]));
  const urls = { arm: arm.lines[0].text, base: bridge.lines[0].text.split(" ").at(-1) };
  const options = { ...urls, overrides, durationS, ledger: join(scratch, `${Math.random()}`) };
  const runtime = inside(process.execPath, join(HERE, "ros2/mission.mjs"), JSON.stringify(options));
  const said = (key) => node.lines.flatMap((line) => line[key] ?? []);
  const soon = (check) =>
    eventually(() => check(JSON.stringify([runtime.stderr, bridge.stderr, runtime.lines.at(-1)])));
  return { runtime, said, soon };
}

test("drives to a goal on proposals, which reach cmd_vel only through the gate", async () => {
  const { runtime, said, soon } = await start([...NAVIGATING, "--stamped", "--stamped-proposals"]);
  await soon((why) => expect(runtime.lines, why).toContainEqual({ kind: "succeeded" }));
  await soon(() => expect(said("vx").at(-1)).toBe(0));
  expect(said("goal")[0]).toBe(0.4);
  expect(runtime.lines).toContainEqual({ kind: "velocity", velocity: [0.9, 0, 0] });
  expect(runtime.lines).toContainEqual({ kind: "feedback", text: "0.2 m to go" });
  expect(Math.max(...said("vx"))).toBeGreaterThan(0.1);
  expect(Math.max(...said("vx"))).toBeLessThanOrEqual(0.3);
}, 40_000);

test.each(["SIGUSR2", "SIGKILL", "SIGSTOP"])(
  "cancels the goal and ends in zero when the runtime gets %s",
  async (signal) => {
    const { runtime, said, soon } = await start(NAVIGATING);
    await soon((why) => expect(said("vx").at(-1) ?? 0, why).toBeGreaterThan(0.03));
    runtime.child.kill(signal);
    await soon(() => expect([said("ended"), said("vx").at(-1)]).toEqual([["cancelled"], 0]));
  },
  40_000,
);

test("publishes nothing without a card", async () => {
  const { runtime, said } = await start(["ros2-base"], 1);
  expect(await runtime.ended, runtime.stderr).toBe(0);
  expect(runtime.lines.at(-1).trial.refusal).toMatch(/no trial card/);
  expect([said("vx"), said("goal")]).toEqual([[], []]);
}, 40_000);
