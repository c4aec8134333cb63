import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import * as api from "../../dist/src/index.js";
import { packetsOf, read } from "../audit/doctor.ts";
import { scratch } from "../cli/reins.ts";
import { limitBreaches } from "../stories/promises.ts";

const { audit, createRuntime, loadCell, replay, robotAt, serveRobot, simulate, standIn } = api;
const newPath = () => join(scratch, `${Math.random()}`);

const turning = {
  simulated: true,
  infer: ({ q }) => Array.from({ length: 30 }, (_, action) => q.with(0, q[0] + (0.5 * (action + 1)) / 30)),
};

/** Is wherever it was last sent, and refuses one write in mid-motion. */
function refusingOnce({ robot: { home } }) {
  const robot = {
    simulated: true,
    q: home,
    leftAt: null,
    read: (atMs) => ({ q: robot.q, atMs }),
    write(position) {
      if (robot.leftAt === null && position[0] > home[0] + 0.1) {
        robot.leftAt = robot.q;
        throw new Error("bus off");
      }
      robot.q = [...position];
    },
  };
  return robot;
}

async function servedAt(robot, cell) {
  const server = await serveRobot(robot, { cell, port: 0, lockstep: true });
  onTestFinished(() => server.close());
  return robotAt(server.url, cell);
}

it.each([
  ["in this process", (robot) => robot],
  ["behind a socket", servedAt],
])("plays the stop out when a driver %s refuses, and goes back to the arm at a reset", async (_, reach) => {
  const cell = await loadCell("follow", { overrides: { robot: { rateHz: 100 } } });
  const [robot, record] = [refusingOnce(cell), newPath()];
  const runtime = await createRuntime({ cell, robot: await reach(robot, cell), policy: turning, record });
  const [resetAt, resumeAt] = [150, 170];
  const commands = [];
  runtime.commands$.subscribe((command) => {
    commands.push(command);
    if (commands.length === resetAt) runtime.human.reset();
    if (commands.length === resumeAt) runtime.human.resume();
  });
  const summary = await runtime.run({ durationS: 2.5, attended: true });
  const sent = commands.map((command) => command.sent);
  expect([...limitBreaches(cell, sent.slice(0, resetAt))]).toEqual([]);
  expect(sent[resetAt - 1][0]).toBeGreaterThan(robot.leftAt[0]);
  expect(sent[resumeAt - 1]).toEqual(robot.leftAt);
  expect(robot.q[0]).toBeGreaterThan(robot.leftAt[0] + 0.05);
  expect(summary).toMatchObject({ outcome: "running", reasons: { CONTROLLER_REJECTED: 1 } });
  expect(await replay(record)).toMatchObject({ matches: true });
  expect(await audit(record)).toMatchObject({ passed: true });
});

it("records what the wheels got when commands to a base in this process are lost", async () => {
  const cell = await loadCell("deliver");
  const [robot, record, played] = [await simulate(cell, { seed: 1 }), newPath(), new Map()];
  const { write } = robot.base;
  robot.base.write = (velocity, nowMs) => {
    played.set(nowMs, velocity);
    write.call(robot.base, velocity, nowMs);
  };
  const [policy, faults] = [standIn(cell, { seed: 1 }), ["base-heartbeat-loss=0.02@0.4"]];
  const runtime = await createRuntime({ cell, robot, seed: 1, policy, faults, record, ledger: newPath() });
  await runtime.run({ durationS: 1 });
  const run = await read(record);
  const commands = packetsOf(run, "command");
  const recorded = commands.map(({ base }) => base);
  const diverged = packetsOf(run, "input").filter(({ input }) => input.type === "base.diverged");
  for (const { cycle, input } of diverged) recorded[cycle - 1] = input.velocity;
  expect(recorded).toEqual(commands.map(({ t }) => played.get(t)));
  expect(diverged).not.toEqual([]);
  expect(await replay(record)).toMatchObject({ matches: true });
  expect(await audit(record)).toMatchObject({ passed: true });
});
