import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { Executor } from "../../dist/actors/executor/executor.js";
import { audit, createRuntime, loadCell, replay, simulate, standIn } from "../../dist/src/index.js";
import { writersAround, writeTo } from "../../dist/src/runtime/driver.js";
import { auditInMemory, brokenIn, edit, newFolder, packetsOf, read } from "../audit/doctor.ts";
import { collect } from "../embedding/host.ts";
import { limitBreaches } from "../stories/promises.ts";

afterEach(() => vi.restoreAllMocks());

/** Every `every`th command is lost, and the executor plays 1, 12 or 60 steps of its stop in its place. */
async function runLate(cell, { every, durationS, kind = "position", person = null }) {
  const simulator = await simulate(cell, { seed: 1 });
  const written = [];
  const robot = {
    simulated: true,
    read: (nowMs) => simulator.read(nowMs),
    close: () => simulator.close(),
    ...writersAround(simulator, (write, position) => {
      written.push(position);
      write();
    }),
  };
  const periodMs = 1000 / cell.robot.rateHz;
  let clockMs = 0;
  const { next } = Executor.prototype;
  vi.spyOn(Executor.prototype, "next").mockImplementation(function (command, nowMs) {
    if (!command || command.cycle % every !== every - 1) return next.call(this, command, nowMs);
    const steps = [1, 12, 60][Math.floor(command.cycle / every) % 3];
    for (let step = 1; step < steps; step++) {
      const position = next.call(this, null, clockMs);
      writeTo(robot, kind, this.driven, position, clockMs);
      clockMs += periodMs;
      this.drive?.observe({ valid: true, q: [...robot.read(clockMs).q], eventT: clockMs }, clockMs);
    }
    return next.call(this, null, clockMs);
  });
  const record = newFolder();
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed: 1 }), record });
  if (person) runtime.commands$.subscribe((command) => person(runtime.human, command));
  const [commands, reasons] = [collect(runtime.commands$), collect(runtime.reasons$)];
  for (; !runtime.done && clockMs < 1000 * durationS; clockMs += periodMs) {
    runtime.tick(clockMs);
    await runtime.settled();
  }
  const summary = await runtime.close();
  const late = reasons.filter(({ code }) => code === "COMMANDS_LATE").map(({ cycle }) => commands[cycle]);
  return { summary, written, record, late };
}

function jogger(human, { cycle }) {
  if (cycle === 300) human.takeOver();
  if (cycle % 100 === 0) human.jog({ joints: [0.3, 0, 0, 0, 0, 0] });
}

it.each([
  { name: "insert", holders: ["task position", "proposer admittance", "contact admittance"] },
  { name: "wipe", holders: ["proposer hybrid"] },
  {
    name: "wipe",
    holders: ["proposer hybrid"],
    kind: "torque",
    overrides: { contact: { controller: "impedance" } },
  },
  {
    name: "follow",
    holders: ["proposer position"],
    kind: "velocity",
    overrides: { robot: { commands: ["velocity"] } },
  },
  { name: "follow", holders: ["human position"], person: jogger },
])("goes on with $name though commands keep coming late (%#)", { timeout: 90_000 }, async (given) => {
  const { name, holders, overrides } = given;
  const cell = await loadCell(name, { overrides });
  // Following has no end, so it must still be going when it is closed.
  const [durationS, outcome, cause] = name === "follow" ? [2, "held", "INTERRUPTED"] : [60, "succeeded"];
  const { summary, written, record, late } = await runLate(cell, { ...given, every: 331, durationS });
  expect(summary.outcome, summary.cause?.message).toBe(outcome);
  if (!given.person) expect(summary.cause?.code).toBe(cause);
  expect(late.map(({ holder, mode }) => `${holder} ${mode}`)).toEqual(expect.arrayContaining(holders));
  expect(late.filter(({ stopping }) => !stopping)).toEqual([]);
  expect([...limitBreaches(cell, written)]).toEqual([]);
  expect(Object.values((await audit(record)).promises).flatMap(({ first }) => first ?? [])).toEqual([]);
  expect(await replay(record)).toMatchObject({ matches: true });
});

describe("the audit of a run with late commands", () => {
  let run = null;
  let cycle = 0;
  beforeAll(async () => {
    run = await read((await runLate(await loadCell("follow"), { every: 400, durationS: 1.5 })).record);
    ({ cycle } = packetsOf(run, "input").find(({ input }) => input.steps === 12));
  });
  const doctored = (change) =>
    edit(
      run,
      "input",
      (packet) => packet.cycle === cycle && packet.input.type === "executor.stopped",
      ({ input }) => change && { input: { ...input, ...change(input) } },
    );
  const nudged = (values) => values.with(0, values[0] + 1e-8);

  it("passes it", async () => expect(brokenIn(await auditInMemory(run))).toEqual([]));

  it.each([
    ["another count of steps", ({ steps }) => ({ steps: steps - 1 }), /not at step/],
    ["another command", ({ afterCycle }) => ({ afterCycle: afterCycle - 1 }), /not at step/],
    ["a command yet to come", ({ afterCycle }) => ({ afterCycle: afterCycle + 9 }), /not the last/],
    ["a position held from before", () => ({ afterCycle: -1 }), /not the last/],
    ["a position off the stop", ({ position }) => ({ position: nudged(position) }), /not at step/],
    ["a velocity off the stop", ({ velocity }) => ({ velocity: nudged(velocity) }), /not at step/],
    ["too few joints", () => ({ position: [0] }), /not finite/],
    ["no word of the stop", null, /the limit is/],
  ])("catches %s", async (_, change, message) => {
    expect((await auditInMemory(doctored(change))).promises.P4.first?.message).toMatch(message);
  });
});
