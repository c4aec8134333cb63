import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import { loadCell } from "../../src/index.ts";
import { exported } from "../cli/reins.ts";
import { ARM, key, newCell, newFolder, promotionOf, sign, tupleFor } from "../trial/desk.ts";
import { eventually, HOME, JOINTS, PYTHON } from "./bridge/rig.ts";
import { isolate, whyNoRos } from "./ros2/namespace.ts";

const HERE = join(import.meta.dirname, "ros2");
const ORDER = "elbow,wrist_pitch,waist,shoulder,flange_roll,wrist_roll";
const FLAGS = `--joints ${ORDER} --id ${ARM.id} --calibration ${ARM.calibration} --max-age-ms 400
  --wrench-topic wrench --wrench-frame tool0 --camera front=/front/image_raw --stop-topic button
  --ros-args -r button:=/stop --`.split(/\s+/);
const [RATE_HZ, TTL_MS, STATE_AGE_MS, BRAKING_MS, STALL_MS] = [50, 400, 600, 120, 200];
const overrides = {
  robot: {
    rateHz: RATE_HZ,
    leaseTtlMs: TTL_MS,
    maxStateAgeMs: STATE_AGE_MS,
    lagMs: 100,
    hasWrench: true,
    collisionError: 0.2,
  },
  cameras: { front: { maxAgeMs: 3000 } },
};

const missing = whyNoRos();
if (missing) process.stderr.write(`Skipping the ROS 2 tests: ${missing}.\n`);
beforeEach(({ skip }) => skip(missing !== null, `${missing}`));

const cell = await loadCell("follow", { overrides });
const tuple = tupleFor(cell, "A", `ROS 2, positions of ${ORDER}`);
const { card } = await sign(newCell(cell), { promotion: { ...promotionOf(cell), tuple } });

/** The robot's node and the bridge. Each `run` is a runtime whose policy turns the waist at 0.3 rad/s. */
async function start(settings = {}) {
  const inside = await isolate();
  const node = inside(PYTHON, join(HERE, "robot.py"), JSON.stringify(settings));
  const bridge = inside(PYTHON, "-m", "reins_bridge", "ros2", "--port", "0", ...FLAGS);
  for (const made of [node, bridge]) await eventually(() => expect(made.lines, made.stderr).not.toEqual([]));
  const url = bridge.lines[0].text.split(" ").at(-1);
  const commands = () => node.lines.filter(({ command }) => command);
  const waist = () => commands().at(-1)?.command.waist ?? 0;
  const set = (changed) => node.child.stdin.write(`${JSON.stringify(changed)}\n`);

  function run(options = {}) {
    const [record, from] = [newFolder(), waist()];
    const all = { url, overrides, record, trial: { card, trustedKeys: [key.pem] }, ...options };
    const runtime = inside(process.execPath, "runtime.mjs", JSON.stringify(all));
    const said = () => JSON.stringify(runtime.lines) + runtime.stderr + bridge.stderr;
    return {
      record,
      kill: () => runtime.child.kill("SIGKILL"),
      moves: (rad = 0.08) => eventually(() => expect(waist(), said()).toBeGreaterThan(from + rad)),
      cause: () => runtime.ended.then(() => runtime.lines.at(-1)?.summary?.cause ?? expect.fail(said())),
    };
  }
  return { node, bridge, commands, set, run };
}

/** The waist came to rest in time, and no command in all the run broke its limits. */
async function expectStop({ commands }, withinMs) {
  const deadlineMs = Date.now() + withinMs + BRAKING_MS + STALL_MS;
  await sleep(deadlineMs + STALL_MS - Date.now());
  const waist = commands().map(({ command }) => command.waist);
  expect(commands()[waist.indexOf(waist.at(-1))].atMs).toBeLessThan(deadlineMs);
  let values = [...waist, waist.at(-1), waist.at(-1), waist.at(-1)];
  for (const limit of [2, 10, 500]) {
    values = values.slice(1).map((value, at) => (value - values[at]) * RATE_HZ);
    expect(Math.max(...values.map(Math.abs))).toBeLessThanOrEqual(limit + 1e-3);
  }
}

test("each topic's rules hold against a real node", async () => {
  const python = (await isolate())(PYTHON, join(HERE, "topics.py"));
  expect(await python.ended, python.stderr).toBe(0);
});

test("waits out placeholder zeros, follows a policy with wrench and frames, and obeys the stop input", async () => {
  const robot = await start({ powered: false });
  const run = robot.run();
  await eventually(() => expect(readdirSync(run.record)).not.toEqual([]));
  await sleep(1500);
  expect(robot.commands()).toEqual([]);
  robot.set({ powered: true });
  await run.moves(0.2);
  expect(JOINTS.map((joint) => robot.commands()[0].command[joint])).toEqual(HOME);
  robot.set({ stop: true });
  await expectStop(robot, 0);
  expect(await run.cause()).toMatchObject({ code: "EXTERNAL_STOP" });

  const [states, requests] = await Promise.all(
    ["state", "request"].map((topic) => exported(run.record, topic)),
  );
  const { q, wrench } = states.at(-1);
  expect(q[0]).toBeGreaterThan(0.2);
  for (let joint = 1; joint < 6; joint++) expect(q[joint]).toBeCloseTo(HOME[joint], 3);
  for (const [axis, value] of [1, 2, 3, 0.1, 0.2, 0.3].entries()) expect(wrench[axis]).toBeCloseTo(value, 1);
  expect(
    new Set(requests.flatMap(({ frames }) => frames?.map(({ hash }) => hash) ?? [])).size,
  ).toBeGreaterThan(1);
});

test("with no card nothing is published, and with one a killed runtime leaves a stop inside the limits", async () => {
  const robot = await start();
  const watching = robot.run({ trial: undefined, durationS: 1 });
  expect(await watching.cause()).toMatchObject({ code: "RECEIVE_ONLY" });
  expect((await exported(watching.record, "state")).at(-1).q).toEqual(HOME);
  expect(robot.commands()).toEqual([]);

  const run = robot.run();
  await run.moves();
  run.kill();
  await expectStop(robot, TTL_MS);
  robot.bridge.child.kill("SIGTERM");
  expect(await robot.bridge.ended, robot.bridge.stderr).toBe(0);
});

test("a second publisher, a frozen node and a dead one each end a run with the topic's name", async () => {
  const robot = await start();
  async function endedBy(mishap) {
    const run = robot.run();
    await run.moves();
    await mishap();
    return (await run.cause()).message;
  }
  const rival = await endedBy(() => robot.set({ rival: true }) && expectStop(robot, STATE_AGE_MS));
  expect(rival).toContain("/forward_position_controller/commands has a second publisher");
  robot.set({ rival: false });

  const stale = /\/joint_states: \w+ is over 400 ms old/;
  expect(await endedBy(() => robot.node.child.kill("SIGSTOP"))).toMatch(stale);
  robot.node.child.kill("SIGCONT");
  await sleep(STALL_MS);
  expect(await endedBy(() => robot.node.child.kill("SIGKILL"))).toMatch(stale);
});
