import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { cellJsonSchema, everyKey } from "../../src/cell/schema/outline.ts";
import { CELL, expectProblem } from "../cell/fixture.ts";
import { cellOf, play, refusals, rows, SIX, TWO_ARMS } from "./rig.ts";

describe("a chunk that does not fit names its likely cause", () => {
  const cartesian = { space: "cartesian", rotation: "none" };
  test.each([
    ["Is the policy in degrees?", {}, ({ q }) => q.map((rad) => rad * 57.3)],
    ["Is the policy in radians?", { unit: "deg" }, ({ q }) => q],
    ["order j3, j1, j2, j4, j5, j6?", {}, ({ q }) => [q[2], q[0], q[1], ...q.slice(3)]],
    ["Are the actions relative?", {}, ({ q }) => q.map(() => 0.01)],
    ["Are the actions absolute?", { anchor: "observed" }, ({ q }) => q],
    ["still normalised?", {}, () => [-0.9, 0.8, -0.5, 1, 0, -1, 0.3]],
    ["still normalised?", { unit: "deg" }, () => [-0.9, 0.8, -0.5, 1, 0, -1, 0.3]],
    ["set actions.width to 32", {}, () => new Array(32).fill(0)],
    ["Does the policy have no gripper?", {}, ({ q }) => q.slice(0, 6)],
    ["Is one a gripper?", { space: "cartesian" }, () => new Array(7).fill(0)],
    ["Is the policy in millimetres?", cartesian, ({ tool }) => tool.position.map((m) => 1000 * m)],
    ["Are the actions relative?", cartesian, () => [0.001, 0, 0]],
    ["Are the actions absolute?", { ...cartesian, anchor: "previous" }, ({ tool }) => tool.position],
    [
      "Check actions.rotation.",
      { space: "cartesian", rotation: "wxyz" },
      ({ tool }) => [...tool.position, 0, 0, 0, 0],
    ],
  ])("%s under %j", async (cause, actions, actionFor) => {
    const run = await play(await cellOf(SIX, { actions }), (seen) => rows(10, () => actionFor(seen)), 0.08);
    expect(refusals(run)[0]).toContain(cause);
  });

  test("a joint beside a pose is checked for jumps too", async () => {
    const cell = await cellOf(TWO_ARMS, {
      actions: { ...cartesian, anchor: "observed", names: ["tool", "r1"] },
    });
    const run = await play(cell, () => rows(10, (at) => [0, 0, 0, at < 5 ? 0.2 : 1]), 0.08);
    expect(run.chunks[0].reasons).toEqual(["DISCONTINUOUS"]);
  });

  test("and guesses none for one wild action", async () => {
    const run = await play(
      await cellOf(SIX),
      ({ q }) => rows(10, (at) => (at === 7 ? q.with(2, 9) : q)),
      0.08,
    );
    expect(refusals(run)[0]).toBe("j3: action 7 asks 9 rad, the limit is 1.745.");
  });
});

describe("a mistake in the cell gets its line, cause and fix", () => {
  test.each([
    ["actions: { names: [elbow, sholder] }", 'no joint "sholder". Did you mean "shoulder"?'],
    ["actions: { names: [elbow, elbow.pos] }", 'two names drive the joint "elbow"'],
    ["actions: { names: [_] }", "no name drives a joint"],
    ["actions: { names: [a], dimensions: { a: { joint: elbw } } }", 'Did you mean "elbow"?'],
    ["actions: { preset: droid }", "droid drives 7 arm joints and 1 gripper, and the robot has 2 and 1"],
    ["actions: { preset: so101 }", "the robot has no joint for shoulder_pan.pos, shoulder_lift.pos"],
    ["actions: { preset: so100 }", 'Did you mean "so101"?'],
    ["actions: { unit: degrees }", "not one of the choices"],
    ["actions: { width: 2 }", "the names take 3 numbers"],
    ["actions: { clip: [1, -1] }", "1 is not below -1"],
    ["actions: { gripper: { range: [1, 1] } }", "both ends are 1"],
    ["actions: { gripper: { anchor: observed, threshold: 0 } }", "its anchor must be absolute"],
    ["actions: { dimensions: { elbow: { unit: mm } } }", "Use rad or deg."],
    ["actions: { dimensions: { elbow: { threshold: 1 } } }", "only a gripper"],
    ["actions: { dimensions: { elbw: { sign: -1 } } }", 'Did you mean "elbow"?'],
    ["actions: { rotation: rpy }", "Set `space: cartesian`"],
    ["actions: { space: cartesian, frame: tool }", "an absolute pose is in the base frame"],
    ["actions: { space: cartesian, anchor: velocity, rotation: 6d }", "cannot hold a velocity"],
    ["actions: { space: cartesian, names: [tool, elbow] }", "two names drive"],
    ["observation: { vectors: { state: [tool.positon] } }", 'Did you mean "tool.position"?'],
    ["observation: { vectors: { state: [pg.position] } }", 'Did you mean "peg.position"?'],
    ["observation: { vectors: { state: [goal.position] } }", 'the card "follow" has no goal'],
  ])("%s", (line, wording) => expectProblem(`${CELL}${line} #!\n`, wording));
});

test("the page on actions names every key", () => {
  const page = readFileSync(new URL("../../docs/actions.md", import.meta.url), "utf8");
  const keys = [...everyKey(cellJsonSchema())].filter(({ home }) => /^(actions|observation)/.test(home));
  expect(keys.length).toBeGreaterThan(20);
  expect(keys.filter(({ key }) => !page.includes(`\`${key}\``))).toEqual([]);
});
