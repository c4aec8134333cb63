import { describe, expect, test } from "vitest";
import { geometryFault } from "./geometry.ts";
import { play } from "./play.ts";
import { brokenPromises } from "./promises.ts";

const { cell, commands, states } = await play("hold-and-resume");
const doctored = (tick: number, change) => commands.with(tick, { ...commands[tick], ...change });
const nudged = (tick: number, byRad: number) =>
  doctored(tick, { sent: commands[tick].sent.with(0, commands[tick].sent[0] + byRad) });
const standingAt = (sent: number[], card = "follow") => [{ ...commands[0], sent, card }];

describe("the checks that every story passes can fail", () => {
  const revived = commands.map((one) => (one.epoch === 3 ? { ...one, epoch: 1 } : one));
  test.each([
    ["waist is out of range", nudged(500, 4)],
    ["waist is out of range", nudged(500, Number.NaN)],
    ["waist breaks its velocity limit", nudged(500, 3e-3)],
    ["waist breaks its acceleration limit", nudged(500, 2e-5)],
    ["waist breaks its jerk limit", nudged(500, 4e-7)],
    ["is not at rest at the end", commands.slice(0, 500)],
    ["not one command for tick 500", commands.toSpliced(500, 1)],
    ["did not pass through NONE", doctored(500, { holder: "human" })],
    ["proposer has the lease null", doctored(500, { lease: null })],
    ["epoch 1 came back", revived],
    ["past its age limit", doctored(500, { observedAt: -1501 })],
  ])("%s", (complaint, run) => {
    expect(brokenPromises(cell, run).join("\n")).toContain(complaint);
  });

  test.each([
    [/table and flange/, [0, 0.88, 0.45, 0, 0.24, 0]],
    [/turret and (wrist|flange)/, [0, -0.2, 1.6, 0, 1.5, 0]],
    [/outside the workspace/, [0, 1.3, 0.4, 0, 0, 0]],
  ])("%s", async (complaint, sent) => {
    expect(await geometryFault(cell, standingAt(sent))).toMatch(complaint);
  });

  test("a small obstacle is found in the middle of a long motion", async () => {
    const bead = { shape: "sphere", radiusM: 0.001, atM: states[1900].tool, rpyRad: [0, 0, 0] };
    const cluttered = { ...cell, world: { ...cell.world, obstacles: { bead } } };
    expect(await geometryFault(cluttered, commands)).toMatch(/bead and/);
  });

  test("a held part counts, and may touch only on the card that says so", async () => {
    const insert = await play("insert");
    const { sent } = insert.commands.findLast(({ card }) => card === "insert");
    expect(await geometryFault(insert.cell, standingAt(sent, "insert"))).toBeUndefined();
    expect(await geometryFault(insert.cell, standingAt(sent, "transport"))).toMatch(/fixture and peg/);
  });

  test("a tool that is too fast", async () => {
    const slower = { ...cell, robot: { ...cell.robot, toolSpeedMps: 0.1 } };
    expect(await geometryFault(slower, commands)).toMatch(/the tool moves at/);
  });
});
