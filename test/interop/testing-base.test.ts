import { expect, it } from "vitest";
import { loadCell, simulate } from "../../dist/src/index.js";
import { robotCases, taskCases } from "../../dist/src/testing/api.js";
import { failuresOf } from "../testing/outcomes.ts";

const cell = await loadCell("deliver");

/** The simulator, with its base's driver changed. */
const withBase = (change) => async () => {
  const robot = await simulate(cell);
  return {
    simulated: true,
    base: change(robot.base),
    read: (nowMs) => robot.read(nowMs),
    write: (position, nowMs) => robot.write(position, nowMs),
    close: () => robot.close(),
  };
};
const altered = (reading = () => ({}), velocity = (given) => given) =>
  withBase((base) => ({
    read: (nowMs) => ({ ...base.read(nowMs), ...reading(base.read(nowMs)) }),
    write: (given, nowMs) => base.write(velocity(given), nowMs),
  }));

async function baseFailures(robot) {
  const cases = (await robotCases({ cell, robot })).filter(({ name }) => name.includes("its base"));
  expect(cases).toHaveLength(3);
  return Object.values(await failuresOf(cases)).join("\n");
}

it("the simulator's base conforms", async () => {
  expect(await baseFailures(altered())).toBe("");
});

it.each([
  ["no base", /gave no reading/, withBase(() => undefined)],
  ["another clock", /clock of `nowMs`/, altered(() => ({ atMs: 1e9 }))],
  ["a heading in degrees", /`pose` shows/, altered(({ pose }) => ({ pose: pose.with(2, 57.3 * pose[2]) }))],
  ["no measured velocity", /`velocity` shows/, altered(() => ({ velocity: [0, 0, 0] }))],
  ["a turn the wrong way", /shows -/, altered(undefined, (given) => given.with(2, -given[2]))],
  ["a creep on zero", /after zero/, altered(undefined, (given) => given.with(0, given[0] || 0.01))],
])("a driver with %s fails", async (_, message, robot) => {
  expect(await baseFailures(robot)).toMatch(message);
});

it("refuses to lead a robot along a mission's paths", () => {
  expect(() => taskCases({ cell })).toThrow(/is a mission/);
});
