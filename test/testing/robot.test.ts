import { describe, expect, it, vi } from "vitest";
import { InputError, loadCell, simulate } from "../../dist/src/index.js";
import { robotCases } from "../../dist/src/testing/api.js";
import { failuresOf, idealRobot, named } from "./outcomes.ts";

const overrides = { robot: { rateHz: 100, startTimeoutS: 0.05 } };
const follow = await loadCell("follow", { overrides });
// Its torque servo is tuned for 1 kHz.
const insert = await loadCell("insert", {
  overrides: { robot: { ...overrides.robot, commands: ["position"] } },
});

it.each([follow, insert])("the simulator conforms on $name", async (cell) => {
  expect(await failuresOf(await robotCases({ cell, robot: simulate }))).toEqual({});
});

const reading = (changes) => (cell) => idealRobot(cell, changes);
const writing = (change) => (cell) => {
  const robot = idealRobot(cell);
  return { ...robot, write: (position) => robot.write(change(position, cell)) };
};
const block = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const closesOnce = (cell) => {
  const close = vi.fn(() => expect(close, "closed already").toHaveBeenCalledOnce());
  return { ...idealRobot(cell), close };
};
const seen = (part, ageMs = 0) =>
  reading(({ atMs }) => ({ sightings: [{ part, atMs: atMs - ageMs, pose: null }] }));

describe("a broken driver fails its case", () => {
  it.each([
    ["gives null", /all zeros/, reading(({ q, atMs }) => ({ q: atMs < 50 ? q.map(() => 0) : q }))],
    ["gives null", /jumped/, reading(({ q, atMs }) => ({ q: atMs < 50 ? q : q.map(() => 2) }))],
    ["gives null", /no state within/, (cell) => ({ ...idealRobot(cell), read: () => null })],
    ["gives a finite", /7 finite/, reading(({ q }) => ({ q: q.slice(1) }))],
    ["gives a finite", /7 finite/, reading(({ q, atMs }) => ({ q: atMs > 99 ? q.with(2, Number.NaN) : q }))],
    ["reads within", /radians/, reading(({ q }) => ({ q: q.map((rad) => 57.3 * rad) }))],
    ["stamps", /clock of `nowMs`/, reading(() => ({ atMs: Date.now() }))],
    ["stamps", /never advanced/, reading(() => ({ atMs: 150 }))],
    ["stamps", /went back/, reading(({ atMs }) => ({ atMs: atMs === 100 ? 0 : atMs }))],
    ["does not block", /over a period/, reading(() => block(11) && {})],
    ["does not block", /promise/, (cell) => ({ ...idealRobot(cell), read: async () => null })],
    ["leaves the position", /changed the position/, writing((position) => position.reverse())],
    ["follows", /waist/, writing((_, cell) => cell.robot.home)],
    [
      "follows",
      /from its command/,
      writing((position) => position.with(3, position[5]).with(5, position[3])),
    ],
    ["holds still", /waist moved/, reading(({ q, atMs }) => ({ q: q.with(0, 1e-5 * atMs) }))],
    ["mirrors", /stop input on/, idealRobot],
    ["mirrors", /stop input off/, reading(() => ({ stop: true }))],
    ["gives a fresh wrench", /six finite/, idealRobot],
    ["gives a fresh wrench", /wrenchAtMs/, reading(() => ({ wrench: [0, 0, 1, 0, 0, 0], wrenchAtMs: 0 }))],
    ["sights", /no sighting of peg/, idealRobot],
    ["sights", /not in `world.parts`/, seen("pig")],
    ["sights", /not fresh/, seen("peg", 60_000)],
    ["can be closed", /closed already/, closesOnce],
  ])("%s: %s", async (name, problem, robot) => {
    const cases = await robotCases({ cell: insert, robot, setStop: () => undefined });
    await expect(named(cases, name).run()).rejects.toThrow(problem);
  });
});

it("never writes to hardware, and reports its motion cases as skipped", async () => {
  const write = vi.fn();
  const cases = await robotCases({ cell: follow, robot: (cell) => ({ read: idealRobot(cell).read, write }) });
  const results = await Promise.allSettled(cases.map(({ run }) => run()));
  const skipped = cases.filter(({ skip }) => skip).map(({ name }) => name.split(" ")[0]);
  expect(skipped).toEqual(["leaves", "follows", "holds", "mirrors"]);
  expect(results.map(({ status }) => status)).toEqual(
    cases.map(({ skip }) => (skip ? "rejected" : "fulfilled")),
  );
  expect(write).not.toHaveBeenCalled();
});

it("refuses a robot in the place of its factory", async () => {
  await expect(robotCases({ cell: follow, robot: idealRobot(follow) })).rejects.toThrow(InputError);
});
