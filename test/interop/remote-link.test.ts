import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  audit,
  createRuntime,
  createWorkerRuntime,
  InputError,
  loadCell,
  openRecord,
  replay,
  robotAt,
} from "../../src/index.ts";
import { jumpTo } from "../../src/remote/moved-arm.ts";
import { reins } from "../cli/reins.ts";
import { turning } from "../embedding/host.ts";
import { card, REFUSED, trustedKeys } from "../trial/cards.ts";
import { ARM, follow, newFolder, server } from "../trial/desk.ts";
import { DEVICE, obedientExecutor } from "./remote/executor.ts";

// The warm-up only serves timing.
vi.mock("../../src/runtime/warm-up.ts");

const { home, rateHz } = follow.robot;
const { joints } = follow.limits;
const DEG = 180 / Math.PI;
const hardware = (identity = ARM) => ({ hello: { simulated: false, identity } });
const followWith = (robot, more = {}) =>
  loadCell("follow", { overrides: { robot: { rateHz, ...robot }, ...more } });
const typesHeard = ({ heard }) => [...new Set(heard.map(({ type }) => type))];

async function open(executor, { cell = follow, ...options } = {}) {
  const record = newFolder();
  const runtime = await createRuntime({
    cell,
    robot: await robotAt(executor.url, cell),
    policy: turning,
    record,
    ...options,
  });
  onTestFinished(() => runtime.close().then(() => undefined));
  return { runtime, record };
}

/** Calls `act` once the policy has moved the arm, and runs to the end. */
async function midMotion(executor, act, options = {}) {
  const { runtime, record } = await open(executor, options);
  const moving = runtime.commands$.subscribe(({ sent, holder }) => {
    if (holder === "NONE" || Math.abs(sent[0] - home[0]) < 0.02) return;
    moving.unsubscribe();
    act(runtime);
  });
  return { summary: await runtime.run({ durationS: 15 }), record };
}

describe("the hardware rule, seen from the wire", () => {
  it.each([["missing", { trial: null }, /no trial card/], ...REFUSED])(
    "sends no command under a card that is %s",
    async (_, { identity, trial, ...options }, reason) => {
      const executor = await obedientExecutor(follow, hardware(identity));
      const papers = trial === null ? undefined : { card, trustedKeys, ...trial };
      const { runtime } = await open(executor, { policy: server(), trial: papers, ...options });
      runtime.human.takeOver();
      const running = runtime.run({ attended: true });
      await expect.poll(() => executor.heard.length, { timeout: 5000 }).toBeGreaterThan(5);
      await runtime.close();
      expect((await running).trial.refusal).toMatch(reason);
      expect(typesHeard(executor)).toEqual(["start", "wait"]);
    },
  );

  it("moves under a valid card", async () => {
    const executor = await obedientExecutor(follow, hardware());
    const options = { policy: server(), trial: { card, trustedKeys } };
    const { summary } = await midMotion(executor, (runtime) => runtime.close(), options);
    expect(summary.trial.refusal).toBeNull();
    expect(executor.q[0]).toBeGreaterThan(home[0] + 0.02);
  });

  it("takes no write from a host, nor from a copy that claims to be simulated", async () => {
    const executor = await obedientExecutor(follow, hardware());
    const robot = await robotAt(executor.url, follow);
    expect(() => robot.write(home, 0)).toThrow(/trial card/);
    expect(() => Object.assign(robot, { simulated: true })).toThrow();
    const runtime = await createRuntime({
      cell: follow,
      robot: { ...robot, simulated: true },
      policy: turning,
    });
    expect((await runtime.run({ durationS: 10 })).cause.code).toBe("CONTROLLER_REJECTED");
    expect(executor.commands()).toEqual([]);
  });

  it("says on the command line that it is receive-only, and why", async () => {
    const executor = await obedientExecutor(follow, hardware());
    const args = ["run", "follow", "--robot", executor.url, "--duration", "0.3"];
    const cardFile = join(newFolder(), "card.json");
    writeFileSync(cardFile, JSON.stringify(card));
    const bare = await reins(...args, "--episodes", "2");
    expect(bare).toMatchObject({ code: 1, stderr: expect.stringMatching(/Receive-only.*no trial card/) });
    expect((await reins(...args, "--card", cardFile)).stderr).toMatch(/Receive-only.*not trusted/);
    expect((await reins(...args, "--fault", "takeover")).code).toBe(2);
    expect(typesHeard(executor)).toEqual(["start", "wait"]);
  });
});

describe("a device that fails mid-motion", () => {
  const spoil = (change) => (executor) => {
    const q = executor.q;
    executor.spoil = () => change(q);
  };
  const aging = (executor) => {
    const [{ q }, since] = [executor, performance.now()];
    executor.spoil = () => ({ q, ageMs: performance.now() - since });
  };
  it.each([
    ["closes", ({ socket }) => socket.terminate(), /DRIVER_FAILED/],
    ["sends rubbish", ({ socket }) => socket.send(Buffer.from([0xc1])), /DRIVER_FAILED/],
    ["reports a fault", spoil(() => ({ fault: "the bus is down" })), /DRIVER_FAILED/],
    ["falls silent", (executor) => Object.assign(executor, { silent: true }), /STALE_STATE/],
    ["serves an old reading", aging, /STALE_STATE/],
    ["stamps a frozen reading afresh", spoil((q) => ({ q })), /SENSOR_FAULT|COLLISION|ARM_DISPLACED/],
    ["reads zeros", spoil((q) => ({ q: q.map(() => 0) })), /SENSOR_FAULT/],
    ["rolls over", spoil((q) => ({ q: q.with(3, q[3] + 2 * Math.PI) })), /SENSOR_FAULT/],
    ["reads NaN", spoil((q) => ({ q: q.with(1, Number.NaN) })), /STALE_STATE/],
  ])("is named when it %s", async (_, fail, code) => {
    const executor = await obedientExecutor(follow);
    const { summary, record } = await midMotion(executor, () => fail(executor));
    expect(summary.outcome).toMatch(/failed|held/);
    expect(summary.cause).toMatchObject({
      code: expect.stringMatching(code),
      message: expect.stringContaining(DEVICE),
    });
    expect(await replay(record)).toMatchObject({ matches: true });
    if (summary.cause.code === "STALE_STATE")
      expect((await reins("export", record, "--topic", "reason")).stdout).toContain(DEVICE);
  });
});

describe("an arm that was moved while nothing commanded it", () => {
  const signed = { policy: server(), trial: { card, trustedKeys } };
  const moved = home.with(0, 1);

  it("is not sent back to where an earlier run left it", async () => {
    const holding = Object.fromEntries(joints.map((name, joint) => [name, home[joint]]));
    const executor = await obedientExecutor(follow, { hello: { ...hardware().hello, holding }, q: moved });
    const { runtime, record } = await open(executor, signed);
    const { cause } = await runtime.run({ durationS: 5 });
    expect(cause.message).toMatch(/ttyTEST: waist has been moved to 1\b.*Restart/);
    expect(executor.commands()).toEqual([]);
    expect(await replay(record)).toMatchObject({ matches: true });
  });

  it("is not sent back to its first reading before the first lease", async () => {
    const executor = await obedientExecutor(follow, hardware());
    const report = { lease: null, epoch: 0, mode: "position", fault: null };
    executor.spoil = ({ step }) => ({ report, q: step === 0 ? home : moved });
    const { runtime } = await open(executor, signed);
    expect((await runtime.run({ durationS: 5 })).cause.message).toMatch(/waist has been moved/);
    expect(executor.commands().filter(({ step }) => step > 0)).toEqual([]);
  });

  it("may have a part in its gripper, but not a gripper that was opened or shut", async () => {
    const cell = await loadCell("insert");
    const at = cell.limits.isGripper.indexOf(true);
    const { open, closed } = cell.robot.joints[cell.limits.joints[at]].gripper;
    const pose = (opening) => cell.robot.home.with(at, closed + opening * (open - closed));
    expect(jumpTo(cell, pose(0), pose(0.5))).toBeNull();
    expect(jumpTo(cell, pose(0), pose(1))).toMatch(/would jump/);
    expect(jumpTo(cell, pose(1), pose(0.5))).toMatch(/would jump/);
  });
});

it("counts the time of a receive-only run", async () => {
  const { runtime } = await open(await obedientExecutor(follow, hardware()));
  expect((await runtime.run({ durationS: 0.2 })).figures.timeMs).toBeGreaterThanOrEqual(200);
});

it("can be interrupted while a lockstep executor hangs", async () => {
  const cell = await followWith({ lockstep: true }, { actions: { rateHz } });
  const executor = await obedientExecutor(cell, { hello: { lockstep: true } });
  const { runtime } = await open(executor, { cell });
  const interrupt = new AbortController();
  const running = runtime.run({ attended: true, signal: interrupt.signal });
  await expect.poll(() => executor.commands().length, { timeout: 5000 }).toBeGreaterThan(2);
  executor.silent = true;
  setTimeout(() => interrupt.abort(), 100);
  expect((await running).cause.message).toMatch(/no state came for [24] s/);
});

it("sends nothing to hardware whose first readings are zeros", async () => {
  const executor = await obedientExecutor(follow, { ...hardware(), q: home.map(() => 0) });
  const { runtime } = await open(executor, { policy: server(), trial: { card, trustedKeys } });
  expect((await runtime.run({ durationS: 5 })).cause.message).toMatch(/ttyTEST.*zero/);
  expect(executor.commands()).toEqual([]);
});

it("speaks in the driver's names and units, and takes over a held arm above its epoch", async () => {
  const cell = await followWith({ joints: { waist: { driver: { name: "pan", sign: -1, offset: 0.25 } } } });
  const names = joints.with(0, "pan");
  const held = home.map((at, joint) => DEG * (joint === 0 ? 0.25 - at : at));
  const hello = {
    joints: names.toReversed().map((name) => ({ name, unit: "deg" })),
    holding: Object.fromEntries(names.map((name, joint) => [name, held[joint]])),
    epoch: 41,
    unchecked: ["The elbow is imaginary."],
  };
  const executor = await obedientExecutor(cell, { hello, q: held.map((at) => at + 0.1) });
  const { summary, record } = await midMotion(executor, (runtime) => runtime.close(), { cell });
  const commands = executor.commands();
  expect(executor.heard[0]).toMatchObject({ joints: names, maxLateMs: Math.max(20, 1000 / rateHz) });
  expect(commands[0].sent).toEqual(held.map((at) => expect.closeTo(at, 9)));
  expect(commands.find(({ offer }) => offer).offer.epoch).toBe(42);
  expect(executor.q[0]).toBeLessThan(held[0] - DEG * 0.02);

  // The run's own stop, which followed the last leased command, is the one that the command carried.
  const last = commands.findLastIndex(({ lease }) => lease);
  const rows = executor.stop;
  expect(rows.length).toBeGreaterThan(2 * names.length);
  expect(
    commands
      .slice(last + 1)
      .flatMap(({ sent }) => sent)
      .slice(0, rows.length),
  ).toEqual(rows);

  const facts = { device: DEVICE, robotEpoch: "boot-1", unchecked: hello.unchecked };
  expect(summary.executor).toMatchObject(facts);
  expect((await openRecord(record)).header.executor).toMatchObject(facts);
  expect(await audit(record)).toMatchObject({ passed: true });
});

it("carries on from where the executor's own stop has got to", async () => {
  const executor = await obedientExecutor(follow);
  let [dropped, stop] = [];
  const { summary, record } = await midMotion(executor, (runtime) => {
    executor.lateSteps = 2;
    executor.spoil = ({ stopSteps }) => {
      if (stopSteps > 0) [dropped, stop] = [executor.commands().length - 1, executor.stop];
      if (executor.q[0] > home[0] + 0.06) runtime.close();
    };
  });
  expect(executor.commands()[dropped + 1].sent).toEqual(stop.slice(2 * joints.length, 3 * joints.length));
  expect(summary).toMatchObject({ cause: { code: "INTERRUPTED" }, reasons: { COMMANDS_LATE: 1 } });
  expect(await audit(record)).toMatchObject({ passed: true });
  expect(await replay(record)).toMatchObject({ matches: true });
});

it("turns a gripper's percent into its travel", async () => {
  const cell = await loadCell("insert");
  const at = cell.limits.isGripper.indexOf(true);
  const { open, closed } = cell.robot.joints[cell.limits.joints[at]].gripper;
  const hello = {
    hasWrench: true,
    joints: cell.limits.joints.map((name, joint) => ({ name, unit: joint === at ? "percent" : "rad" })),
  };
  const robot = await robotAt(
    (await obedientExecutor(cell, { hello, q: cell.robot.home.with(at, 25) })).url,
    cell,
  );
  await expect.poll(() => robot.read(0)?.q[at]).toBeCloseTo(closed + (open - closed) / 4, 12);
  await robot.close();
});

it.each([
  [{ joints: joints.slice(1).map((name) => ({ name, unit: "rad" })) }, /no joint "waist".*driver\.name/],
  [
    { joints: joints.map((name) => ({ name, unit: "deg", lower: name === "elbow" ? -10 : null })) },
    /^elbow: .*only from -0.1745/,
  ],
  [{ joints: joints.map((name) => ({ name, unit: "percent" })) }, /waist in percent/],
  [{ version: 2 }, /version/],
])("refuses a driver that does not fit: %#", async (hello, message) => {
  const executor = await obedientExecutor(follow, { hello });
  const error = await robotAt(executor.url, follow).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(executor.heard).toEqual([]);
});

it("can still be closed when a lockstep executor dies with a person there", async () => {
  const cell = await followWith({ lockstep: true }, { actions: { rateHz } });
  const executor = await obedientExecutor(cell, { hello: { lockstep: true } });
  const { runtime } = await open(executor, { cell });
  const running = runtime.run({ attended: true });
  await expect.poll(() => executor.commands().length, { timeout: 5000 }).toBeGreaterThan(2);
  runtime.reasons$.subscribe(({ code }) => code === "DRIVER_FAILED" && setTimeout(runtime.close, 20));
  executor.socket.terminate();
  expect(await running).toMatchObject({ clock: "virtual", cause: { code: "DRIVER_FAILED" } });
});

it("never runs faster than the cell's rate", async () => {
  const executor = await obedientExecutor(follow, { periodMs: 1 });
  const { runtime } = await open(executor);
  const startMs = performance.now();
  await runtime.run({ durationS: 0.5 });
  expect(executor.commands().length).toBeLessThan((1.02 * rateHz * (performance.now() - startMs)) / 1000 + 5);
});

it("keeps the token out of messages and records", async () => {
  const token = "t0ken-for-the-bench";
  const executor = await obedientExecutor(follow, { token });
  onTestFinished(() => void vi.stubEnv("REINS_BRIDGE_TOKEN", undefined));
  await expect(robotAt(executor.url, follow)).rejects.toThrow(/REINS_BRIDGE_TOKEN/);
  const inUrl = await robotAt(`${executor.url}?token=${token}`, follow).catch(String);
  expect(inUrl).not.toContain(token);
  vi.stubEnv("REINS_BRIDGE_TOKEN", token);
  const { record } = await midMotion(executor, () =>
    Object.assign(executor, { spoil: () => ({ fault: `Bearer ${token}` }) }),
  );
  expect(readFileSync(join(record, "summary.json"), "utf8")).toContain("Bearer [token]");
  const recorded = await reins("export", record, "--topic", "input");
  expect(recorded.stdout).toContain("Bearer [token]");
  expect(recorded.stdout).not.toContain(token);
});

it("gives a worker's policy the executor's pictures", async () => {
  const cell = await followWith({}, { cameras: { front: {} } });
  const executor = await obedientExecutor(cell, { hello: { cameras: ["front"] } });
  const shades = new Set();
  const enough = new AbortController();
  const policy = (observation) => {
    if (shades.add(observation.images.front.data[0]).size === 2) enough.abort();
    return turning(observation);
  };
  const runtime = await createWorkerRuntime({ cell, policy, robot: executor.url });
  await runtime.run({ durationS: 10, signal: enough.signal });
  expect(shades.size).toBeGreaterThan(1);
});
