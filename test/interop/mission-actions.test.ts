import { execFile } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { createRuntime, explainRun, loadCell, replay, simulate, standIn } from "../../dist/src/index.js";

const GO = { name: "go", drive: { to: "pick" }, timeoutS: 1 };
const WAVE = [
  { ...GO, timeoutS: 10 },
  { name: "wave", action: "wave" },
];
const HOME = [0, -0.6, 0.6, 0, 1.57, 0, 0.028];
const cancel = () => {};

async function run(cards, options, prepare = () => {}) {
  const simulation = { arrivalError: { distanceM: 0, yawRad: 0 } };
  const cell = await loadCell("deliver", { overrides: { simulation, skills: { deliver: { cards } } } });
  const runtime = await createRuntime({
    cell,
    robot: await simulate(cell),
    policy: standIn(cell),
    ...options,
  });
  const commands = [];
  runtime.commands$.subscribe((command) => commands.push(command));
  prepare(runtime);
  return { ...(await runtime.run()), commands };
}

/** Drives ahead, and after 300 ms does this. */
function navigatorThat(misbehave) {
  let report = null;
  const cancels = [];
  return {
    cancels,
    start: (_, given) => {
      report = given;
    },
    tick: ({ t }) => (t < 400 ? report.propose([5, 0, 0]) : misbehave(report)),
    cancel: (goal) => void cancels.push(goal.card),
  };
}

it.each([
  [
    "threw: no map",
    () => {
      throw new Error("no map");
    },
    ["go"],
  ],
  ["gave up: blocked", (report) => report.fail("blocked"), []],
  ["made a bad proposal", (report) => report.propose([Number.NaN, 0, 0]), ["go"]],
  ['not done within 1 s, and last said "planning"', (report) => report.feedback("planning"), ["go"]],
])("the base brakes when its navigator %s", async (cause, misbehave, cancels) => {
  const navigator = navigatorThat(misbehave);
  const summary = await run([GO], { navigator });
  const speeds = summary.commands.map(({ base }) => base[0]);
  expect(summary.outcome).toBe("recover_required");
  expect(summary.cause.message).toContain(cause);
  expect(Math.max(...speeds)).toBeGreaterThan(0.1);
  expect(Math.max(...speeds)).toBeLessThanOrEqual(0.18 + 1e-9);
  expect(summary.commands.filter(({ t, base }) => t > 1000 && base[0] !== 0)).toEqual([]);
  expect(navigator.cancels).toEqual(cancels);
});

/** A base that drives at 0.5 m/s, brakes at 1 m/s² and keeps its last command. At 1.5 s, `upset` happens. */
async function cruise(upset, timeoutS = 10) {
  const overrides = {
    base: { speedMps: 0.5, accelerationMps2: 1 },
    mission: { navigation: { speedMps: 0.5 } },
    skills: { deliver: { cards: [{ ...GO, timeoutS }] } },
  };
  const cell = await loadCell("deliver", { overrides });
  const robot = await simulate(cell);
  const [speeds, write] = [[], robot.base.write.bind(robot.base)];
  robot.base.write = (velocity, nowMs) => {
    speeds.push(velocity[0]);
    write(velocity, nowMs);
  };
  const goal = { report: null };
  const navigator = {
    start: (_, report) => Object.assign(goal, { report }),
    tick: ({ t }) => {
      goal.report.propose([0.5, 0, 0]);
      if (t === 1500) upset({ runtime, robot, report: goal.report });
    },
    cancel,
  };
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell), navigator });
  const { cause } = await runtime.run();
  return { cause, speeds };
}

function bendWaist({ robot }) {
  const read = robot.read.bind(robot);
  robot.read = (nowMs) => ({ ...read(nowMs), q: HOME.with(0, 0.05) });
}

const throwing = (value) => () => {
  throw value;
};

it.each([
  ["an error", throwing(new Error("empty plan")), /empty plan/],
  ["a thrown string", throwing("empty plan"), /empty plan/],
  ["a thrown value that has no text", throwing(Object.create(null)), /threw/],
  ["a goal given up", ({ report }) => report.fail("empty plan"), /empty plan/],
  ["a timeout", () => {}, /not done within 1.5 s/, 1.5],
  ["a cancellation", ({ runtime }) => runtime.human.abort(), /HOLD_REQUESTED/],
  ["an arm measured out of stow", bendWaist, /NOT_STOWED.*waist/],
])("at 0.5 m/s, %s brakes the base within a tick, to zero by 0.55 s", async (_, upset, why, timeoutS) => {
  const { cause, speeds } = await cruise(upset, timeoutS);
  const tick = timeoutS ? cause.t / 10 : 150;
  expect(`${cause.code} ${cause.message}`).toMatch(why);
  expect(speeds[tick - 1]).toBeCloseTo(0.5, 9);
  expect(speeds[tick + 1]).toBeLessThan(0.495);
  expect(speeds.slice(Math.min(tick + 55, speeds.length - 1)).filter((speed) => speed !== 0)).toEqual([]);
});

it("starts a goal at the grant, cancels it at the revoke, and follows nothing after that", async () => {
  let report = null;
  let host = null;
  const calls = [];
  const navigator = {
    start: (_, given) => {
      report = given;
      calls.push("start");
    },
    cancel: () => void calls.push("cancel"),
  };
  const ticks = [];
  const summary = await run([{ ...GO, timeoutS: 5 }], { navigator }, (runtime) => {
    host = runtime;
    runtime.commands$.subscribe(({ t, resource }) => {
      ticks.push([resource === "base", calls.length === 1]);
      report?.propose([0.1, 0, 0]);
      if (t === 500) host.human.hold();
    });
  });
  expect(calls).toEqual(["start", "cancel"]);
  expect(ticks.filter(([leased, live]) => leased !== live)).toEqual([]);
  expect(summary.reasons.ACTION_FAILED).toBe(1);
  expect(summary.commands.filter(({ t, base }) => t > 800 && base[0] !== 0)).toEqual([]);
});

const waving = (waistRad) => ({
  wave: {
    start: (_, report) => {
      report.propose({ waypoints: [[waistRad, ...HOME.slice(1)]] });
      report.succeed();
    },
    cancel,
  },
});

it("plays an arm action's path, and replays and explains the run without it", async () => {
  const record = join(await mkdtemp(join(tmpdir(), "mission-")), "run");
  const summary = await run(WAVE, { armActions: waving(0.2), record });
  expect(summary.outcome).toBe("succeeded");
  expect(summary.commands.at(-1).sent[0]).toBeCloseTo(0.2, 3);
  expect((await replay(record)).commandHash).toBe(summary.commandHash);
  const states = (await explainRun(record)).steps.map(({ state }) => state);
  expect(states).toEqual([
    "VALIDATE",
    "STOWED_VERIFIED",
    "NAVIGATE",
    "BASIN_CHECK",
    "FREE_SPACE",
    "SUCCEEDED",
  ]);
});

it("refuses an arm action's path that leaves a joint's range", async () => {
  const summary = await run(WAVE, { armActions: waving(9) });
  expect(summary.outcome).toBe("recover_required");
  expect(summary.commands.every(({ sent }) => sent[0] === summary.commands[0].sent[0])).toBe(true);
});

it("does not start without an action that a card names", async () => {
  await expect(run(WAVE, {})).rejects.toThrow("`armActions.wave` is missing");
});

it("does not drive with the arm out of its stow pose", async () => {
  const out = { name: "out", holder: "task", moves: [{ joints: [0.2, ...HOME.slice(1)] }] };
  const summary = await run([WAVE[0], out, { name: "on", drive: { to: "place" } }], {});
  expect(summary.cause).toMatchObject({ code: "NOT_STOWED", message: expect.stringContaining("waist") });
  expect(summary.commands.some(({ card }) => card === "on")).toBe(false);
});

it("the example navigator delivers", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["dist/examples/my-navigator.js"]);
  expect(stdout).toContain("succeeded");
}, 30_000);
