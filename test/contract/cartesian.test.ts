import { describe, expect, test } from "vitest";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { standIn } from "../../dist/src/index.js";
import { cellOf, farthest, OPEN, play, refusals, rows, SIX, TWO_ARMS } from "./rig.ts";

function frameAt(cell, q, tool = cell.model.tool) {
  const kinematics = new Kinematics({ ...cell.model, tool });
  kinematics.update(q);
  return { at: [...kinematics.toolPosition], matrix: [...kinematics.toolRotation] };
}
const endOf = ({ commands }) => commands.findLast(({ chunkId }) => chunkId === "C1").sent;
const once = { synchronous: true };

describe("an absolute pose", () => {
  // A pitch of 2 rad, then a yaw of 0.2 rad, written out by hand in each form.
  const [c, s, cy, sy] = [Math.cos(2), Math.sin(2), Math.cos(0.2), Math.sin(0.2)];
  const matrix = [cy * c, -sy, cy * s, sy * c, cy, sy * s, -s, 0, c];
  const [w, x, y, z] = [
    Math.cos(0.1) * Math.cos(1),
    -Math.sin(0.1) * Math.sin(1),
    Math.cos(0.1) * Math.sin(1),
    Math.sin(0.1) * Math.cos(1),
  ];
  const forms = {
    rotvec: [x, y, z].map((part) => (part * 2 * Math.acos(w)) / Math.hypot(x, y, z)),
    rpy: [0, 2, 0.2],
    wxyz: [w, x, y, z],
    xyzw: [x, y, z, w],
    "6d": [0, 3, 6, 1, 4, 7].map((at) => matrix[at]),
    "6dRows": matrix.slice(0, 6),
  };

  test.each(Object.keys(forms))("in %s is reached, and observed in the same form", async (rotation) => {
    const cell = await cellOf(SIX, {
      robot: { rateHz: 100, lagMs: 0, home: [0.15, 0.4, 0.9, 0, 0.6, 0, 0.03] },
      actions: { space: "cartesian", rotation, unit: "mm", gripper: { range: [0, 1] } },
      observation: { vectors: { state: ["tool.position", `tool.${rotation}`, "grip"] } },
      chunks: once,
    });
    const action = [550, 110, 490, ...forms[rotation], 0.5];
    const run = await play(cell, ({ state }, request) => rows(8, () => (request ? state : action)), 1.6);
    expect(refusals(run)).toEqual([]);
    expect(run.observations.length).toBeGreaterThan(2);
    for (const sent of [endOf(run), run.commands.at(-1).sent]) {
      const frame = frameAt(cell, sent);
      expect(
        farthest([...frame.at, ...frame.matrix, sent[6]], [0.55, 0.11, 0.49, ...matrix, OPEN / 2]),
      ).toBeLessThan(1e-4);
    }
  });
});

test("two arms each move along their own tool's axes, with their own grippers", async () => {
  const names = ["right_tip", "right_grip", "left_tip", "left_grip"];
  const actions = {
    space: "cartesian",
    anchor: "previous",
    frame: "tool",
    rotation: "none",
    names,
    gripper: { range: [0, 1] },
  };
  const cell = await cellOf(TWO_ARMS, { actions, chunks: once });
  const run = await play(cell, () => rows(10, () => [0, 0, -0.002, 0, 0.003, 0, 0, 1]), 0.8);
  const sent = endOf(run);
  for (const [tool, axis, distance] of [
    ["right_tip", 2, -0.02],
    ["left_tip", 0, 0.03],
  ]) {
    const [from, to] = [cell.robot.home, sent].map((q) => frameAt(cell, q, tool));
    expect(
      farthest(
        to.at,
        from.at.map((along, row) => along + distance * from.matrix[3 * row + axis]),
      ),
    ).toBeLessThan(1e-5);
    expect(farthest(to.matrix, from.matrix)).toBeLessThan(1e-4);
  }
  expect(farthest([sent[6], sent[13]], [OPEN, 0])).toBeLessThan(1e-6);
});

test("a state is composed of poses, the card's goal and zeros", async () => {
  const cell = await cellOf(SIX, {
    world: { frames: { mouth: { atM: [0.5, 0.1, 0.4] } } },
    observation: { vectors: { a: ["goal.position", "zeros.2", "j2"], b: ["mouth.xyzw", "goal.fromTool"] } },
    skills: {
      reach: { version: "1.0.0", cards: [{ name: "near", goal: { frame: "mouth", offsetM: [0, 0, 0.1] } }] },
    },
  });
  const [{ vectors, state, stateNames, tool }] = (await play(cell, ({ q }) => [q], 0.1)).observations;
  expect(vectors.a).toEqual([0.5, 0.1, 0.5, 0, 0, 0.4]);
  expect(
    farthest(vectors.b.slice(0, 7), [
      0,
      0,
      0,
      1,
      ...tool.position.map((along, axis) => vectors.a[axis] - along),
    ]),
  ).toBeLessThan(1e-12);
  expect(state).toEqual([...vectors.a, ...vectors.b]);
  expect(new Set(stateNames).size).toBe(16);
});

describe("the stand-in speaks the cell's contract", () => {
  test.each([
    [
      {
        unit: "deg",
        names: ["j6", "j5", "j4", "_", "j3", "j2", "j1"],
        width: 9,
        dimensions: { j2: { sign: -1, offset: 0.3 } },
      },
    ],
    [{ range: [-100, 100], anchor: "observed" }],
    [{ anchor: "velocity" }],
    [{ anchor: "measured", scale: 0.2, clip: [-1, 1], rateHz: 15 }],
    [{ space: "cartesian", rotation: "6d" }],
    [{ space: "cartesian", anchor: "previous", frame: "tool", rotation: "rpy", unit: "deg" }],
    [{ preset: "libero" }],
  ])("%j", async (actions) => {
    const cell = await cellOf(SIX, {
      robot: { rateHz: 100 },
      actions,
      policy: { standIn: { latencyMs: [30, 60], noise: 0.001, count: 20 } },
    });
    const run = await play(cell, standIn(cell).infer, 2.5);
    expect(refusals(run)).toEqual([]);
    expect(run.summary.outcome).toBe("running");
    const widest = Math.max(...run.commands.map(({ sent }) => farthest(sent, cell.robot.home)));
    expect(widest).toBeGreaterThan(0.1);
    expect(widest).toBeLessThan(0.6);
  });
});
