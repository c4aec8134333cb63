import { describe, expect, it, vi } from "vitest";
import { createRuntime, InputError, loadCell, standIn } from "../../dist/src/index.js";
import { taskCases } from "../../dist/src/testing/api.js";
import { auditLive, Receipts } from "../../dist/src/testing/task/promise-watch.js";
import { failuresOf, idealRobot, named } from "./outcomes.ts";

const overrides = { robot: { rateHz: 100 } };
const follow = await loadCell("follow", { overrides });
const robot = (cell) => idealRobot(cell);

function cellWith(cards) {
  const guards = { ready: () => true, near: () => true };
  const extension = { name: "test", version: "1.0.0", guards, skills: { test: { version: "1.0.0", cards } } };
  return loadCell("follow", { extension, overrides });
}

it("upsets the arm in motion", async () => {
  const waists = new Set();
  const states = { follow: ({ command }) => waists.add(command.sent[0]) };
  await named(
    taskCases({ cell: follow, robot, states }).cases,
    "FREE_SPACE.follow: goes on after a stop",
  ).run();
  expect(waists.size).toBeGreaterThan(5);
});

describe("coverage", () => {
  it("names the transition whose case was left out", async () => {
    const { cases, coverage } = taskCases({ cell: follow, robot });
    const failures = await failuresOf(cases.filter(({ name }) => name !== "ABORT: task.suspend"));
    expect(coverage()).toMatchObject({ verdict: "failed", uncovered: ["ABORT: task.suspend"] });
    expect(Object.values(failures)).toEqual([expect.stringContaining("Uncovered: ABORT: task.suspend")]);
  });

  it("is incomplete at a bound", async () => {
    const { cases, coverage } = taskCases({ cell: follow, robot, maxStates: 3 });
    expect(await failuresOf(cases)).toEqual({
      "covers every transition": expect.stringContaining("incomplete"),
    });
    expect(coverage()).toMatchObject({ verdict: "incomplete", bounded: true, ruledOut: [] });
  });

  it("names what cannot be played, and is incomplete even once that is excepted", async () => {
    const cell = await cellWith([
      { name: "settle", holder: "nobody", until: ["atRest"] },
      { name: "wait", holder: "nobody", while: ["atRest"], until: ["ready"] },
    ]);
    const name = "FREE_SPACE.wait: evidence [not atRest]";
    const suite = taskCases({ cell, robot });
    await expect(named(suite.cases, name).run()).rejects.toThrow(/^Unplayable/);
    expect(suite.coverage().unplayable).toEqual([name]);
    const { cases, coverage } = taskCases({ cell, robot, except: [name] });
    expect(await failuresOf(cases)).toEqual({});
    expect(coverage()).toMatchObject({ verdict: "incomplete", unplayable: [name] });
  });

  it("does not fail for a transition that the cell rules out", async () => {
    const exits = [{ when: ["ready"], goto: "done" }];
    const cell = await cellWith([{ name: "work", exits, until: ["ready", "near"] }]);
    const { cases, coverage } = taskCases({ cell, robot });
    expect(await failuresOf(cases)).toEqual({});
    expect(coverage()).toMatchObject({
      verdict: "passed",
      ruledOut: ["FREE_SPACE.work: evidence [ready, near]"],
    });
  });
});

describe("a path fails", () => {
  const run = (options) =>
    named(taskCases({ cell: follow, robot, ...options }).cases, "FREE_SPACE.follow: goes").run();

  it("with the host's own assertion", async () => {
    await expect(run({ states: { SAFE_HOLD: () => expect.fail("mine") } })).rejects.toThrow("mine");
  });

  it("on a driver that refuses its commands", async () => {
    const write = () => expect.fail("bus off");
    await expect(run({ robot: (cell) => ({ ...robot(cell), write }) })).rejects.toThrow(/bus off/);
  });

  it("on hardware, which it never writes to", async () => {
    const write = vi.fn();
    await expect(run({ robot: (cell) => ({ read: robot(cell).read, write }) })).rejects.toThrow(/simulated/);
    expect(write).not.toHaveBeenCalled();
  });

  it("on a promise that the audit finds broken", async () => {
    const runtime = await createRuntime({ cell: follow, robot: robot(follow), policy: standIn(follow) });
    const slower = {
      ...follow,
      limits: { ...follow.limits, velocity: follow.limits.velocity.map(() => 1e-3) },
    };
    const judge = await auditLive(runtime, slower, "follow");
    const summary = await runtime.run({ durationS: 1 });
    expect(() => judge(summary)).toThrow(/P4 was broken/);
  });

  it("on a position that is not the command's", () => {
    const receipts = new Receipts();
    receipts.add([1]);
    expect(() => receipts.match({ sent: [2] })).toThrow("received 1 for the command 2");
  });
});

it.each([
  { states: { folow() {} } },
  { except: ["nothing"] },
  { maxStates: 0 },
  { robots: robot },
  { skill: "x" },
])("refuses %o", (options) => expect(() => taskCases({ cell: follow, ...options })).toThrow(InputError));
