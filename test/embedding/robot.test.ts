import { describe, expect, it, vi } from "vitest";
import { loadCell } from "../../src/index.ts";
import { StrictRobot } from "../charts/strict-robot.ts";
import { cell, collect, host, movingHost, overrides, PERIOD_MS, turning } from "./host.ts";

const TRUE_POSE = [0, -1.57, 1.57, 0, 1, 0];
const ZEROS = [0, 0, 0, 0, 0, 0];

describe("a robot that is powered after the software starts", () => {
  it.each([
    ["nothing", () => null],
    ["zeros that were never measured", () => ({ q: ZEROS, atMs: Number.NaN })],
    ["zeros with a stamp from long ago", (nowMs) => ({ q: ZEROS, atMs: nowMs - 60_000 })],
    ["zeros stamped by another clock", () => ({ q: ZEROS, atMs: Date.now() })],
    ["positions that are not numbers", (atMs) => ({ q: ZEROS.map(() => Number.NaN), atMs })],
    ["an error", () => JSON.parse("")],
  ])("gets no command while it gives %s for 3 s, and then its own pose first", async (_, unpowered) => {
    const robot = new StrictRobot(cell, TRUE_POSE);
    robot.read = (atMs) => (atMs < 3000 ? unpowered(atMs) : { q: robot.q, atMs });
    const { runtime, step } = await host({ robot });
    const [commands, requests] = [collect(runtime.commands$), collect(runtime.requests$)];
    await step(3000 / PERIOD_MS);
    expect([robot.writes, commands, requests]).toEqual([0, [], []]);
    expect(runtime.actors.authority.getSnapshot().value).not.toBe("HELD");
    expect(await step()).toMatchObject({ t: 3000, sent: TRUE_POSE });
    expect(await step(40)).toMatchObject({ holder: "proposer", chunkId: "C1" });
    expect(requests[0].fingerprint.q).toEqual(TRUE_POSE);
  });

  it("fails the run, naming the robot, when it stays off", async () => {
    const robot = Object.assign(new StrictRobot(cell), { read: () => null });
    const { outcome, cause } = await (await host({ robot })).runtime.run();
    expect([outcome, cause.code, robot.writes]).toEqual(["failed", "ROBOT_NOT_READY", 0]);
    expect(cause.message).toContain('robot of cell "follow"');
    expect(cause.t).toBe(1000 * cell.robot.startTimeoutS + PERIOD_MS);
  });
});

it.each([undefined, false, "true", 1])(
  "never writes to a robot whose `simulated` is %j",
  async (simulated) => {
    const robot = Object.assign(new StrictRobot(cell), { simulated, write: vi.fn() });
    const { runtime } = await host({ robot });
    const states = collect(runtime.states$);
    for (let tick = 0; tick < 60; tick++) {
      if (tick === 20) runtime.human.takeOver();
      if (tick === 40) runtime.human.jog({ joints: [1, 0, 0, 0, 0, 0] });
      expect(runtime.tick(tick * PERIOD_MS)).toBeNull();
      await runtime.settled();
    }
    expect(states).toHaveLength(60);
    expect((await runtime.close()).reasons).toHaveProperty("RECEIVE_ONLY", 1);
    expect(robot.write).not.toHaveBeenCalled();
  },
);

it("brings a moving arm to rest before it closes the robot, and closes it once", async () => {
  const { runtime, robot } = await movingHost();
  const atClose = [];
  robot.close = () => void atClose.push(robot.atRest);
  const commands = collect(runtime.commands$);
  const [summary, again] = await Promise.all([runtime.close(), runtime.close()]);
  expect(atClose).toEqual([true]);
  expect(commands.length).toBeGreaterThan(1);
  expect(commands.filter(({ holder, stopping }) => holder !== "NONE" || !stopping)).toEqual([]);
  expect(summary).toMatchObject({ outcome: "held", cause: { code: "INTERRUPTED" } });
  expect(again).toBe(summary);
  expect(() => runtime.tick()).toThrow(/closed/);
});

it("closes the policy and gives its summary when the robot's own close throws", async () => {
  const close = vi.fn();
  const { runtime, robot } = await movingHost({ policy: { simulated: true, infer: turning, close } });
  robot.close = () => JSON.parse("");
  const errors = collect(runtime.errors$);
  expect(await runtime.close()).toMatchObject({ outcome: "held" });
  expect(close).toHaveBeenCalledOnce();
  expect(errors).toEqual([expect.any(SyntaxError)]);
});

it("gives each of many interleaved runtimes the commands that it would get alone", async () => {
  const cells = [
    cell,
    await loadCell("follow", { overrides: { robot: { ...overrides.robot, toolSpeedMps: 0.02 } } }),
  ];
  const alone = [];
  for (const each of cells) {
    const { runtime, step } = await host({ cell: each });
    await step(80);
    alone.push((await runtime.close()).commandHash);
  }
  expect(alone[0]).not.toBe(alone[1]);
  const hosts = await Promise.all([...cells, ...cells, ...cells, cell].map((each) => host({ cell: each })));
  const disturbed = hosts.pop();
  for (let tick = 0; tick < 80; tick++) {
    if (tick === 30) disturbed.runtime.human.hold();
    if (tick === 50) await disturbed.runtime.close();
    await Promise.all([...hosts, ...(tick < 50 ? [disturbed] : [])].map(({ step }) => step()));
  }
  const summaries = await Promise.all(hosts.map(({ runtime }) => runtime.close()));
  expect(summaries.map(({ commandHash }) => commandHash)).toEqual([...alone, ...alone, ...alone]);
});
