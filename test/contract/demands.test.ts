import { describe, expect, test } from "vitest";
import { checkCell, standIn } from "../../dist/src/index.js";
import { cellWith, PUSHING, playFreely, still, TWIST } from "./demand-rig.ts";
import { rows } from "./rig.ts";

const cell = await cellWith();
const withOne = (action) => rows(10, (at) => (at === 5 ? action : still(1)));

describe("admission refuses a chunk whole, and demands nothing of it:", () => {
  test.each([
    ["NON_FINITE", { actions: withOne(still(Number.NaN)) }, "number 3 of action 5 is NaN"],
    ["WRENCH_RANGE", { actions: rows(10, () => still(-11)) }, "force: action 0 asks 11 N, the limit is 10."],
    ["WRENCH_RANGE", { actions: rows(10, () => still(0, 1, 2.5)) }, "asks 2.5 N·m, the limit is 2."],
    ["WRENCH_RATE", { actions: withOne(still(4)) }, "action 5 changes it by 60 N a second, the limit is 40."],
    ["STIFFNESS_RANGE", { actions: rows(10, () => still(1, 0.1)) }, "asks 0.1, the limit is 0.2."],
    ["STIFFNESS_RANGE", { actions: rows(10, () => still(1, 800)) }, "Is it in N/m?"],
    ["STIFFNESS_RATE", { actions: withOne(still(1, 0.5)) }, "by 10 a second, the limit is 4."],
    ["WRONG_SHAPE", { actions: rows(10, () => [0, 0, 0]) }, "wrench.fz, wrench.tx, stiffness.z"],
    ["STALE_OBSERVATION", { maxObservationAgeMs: 10 }, "the limit for an arrival is 10 ms"],
    ["MODE_MISMATCH", { mode: "impedance" }, "made for mode impedance"],
    ["OLD_QUEUE_EPOCH", { queueEpoch: 0 }, "made for epoch 0"],
  ])("%s", async (code, reply, wording) => {
    const answer = () => ({ actions: withOne(still(1)), latencyMs: 20, ...reply });
    const { chunks, commands } = await playFreely(cell, answer, 0.1);
    expect(chunks[0]).toMatchObject({
      verdict: "rejected",
      findings: [{ code, message: expect.stringContaining(wording) }],
    });
    expect(commands.filter(({ demand }) => demand)).toEqual([]);
  });
});

test("the columns may stand anywhere and be scaled, and a tool's force turns into the base frame", async () => {
  const actions = {
    ...PUSHING,
    names: ["stiffness", "wrench", "tool"],
    wrench: { axes: ["fz"], frame: "tool" },
    dimensions: { force: { scale: 10 }, "stiffness.z": { scale: 1 / 1500 } },
  };
  const answer = () => rows(10, () => [750, 0.3, 0, 0, 0]);
  const { commands } = await playFreely(await cellWith({ actions }), answer, 0.3);
  // At home the tool points down.
  const expected = [0, 0, -3, 0, 0, 0, 1, 1, 0.5, 1, 1, 1];
  expect(commands.findLast(({ chunkId }) => chunkId).demand).toEqual(
    expected.map((value) => expect.closeTo(value, 2)),
  );
});

test.each([
  [{ mode: "position" }, 'the card "push" is in position mode, which cannot use a wrench'],
  [{ mode: "guarded" }, "guarded mode, which cannot use a stiffness"],
  [{ actions: { ...PUSHING, wrench: { ...PUSHING.wrench, maxForceN: 99 } } }, "contact.demand.maxForceN"],
  [{ actions: { ...PUSHING, wrench: { axes: ["fz", "fz"], frame: "base" } } }, "fz comes twice"],
  [{ actions: { ...TWIST, names: ["tool", "wrench"] } }, "the actions declare no wrench"],
  [{ actions: { ...PUSHING, dimensions: { force: { unit: "deg" } } } }, "deg measures nothing here"],
])("a cell is refused with %j", async (card, wording) => {
  await expect(cellWith(card)).rejects.toThrow(wording);
});

test("a check names the columns, passes the stand-in, and finds a force out of bounds", async () => {
  const { configured, passed } = await checkCell(cell, { policy: standIn(cell), trials: 1 });
  expect(passed).toBe(true);
  expect(configured.cards[0].policy.columns.slice(3)).toMatchObject([
    { name: "wrench.fz", drives: "the tool's wrench", unit: "N" },
    { name: "wrench.tx", unit: "N·m" },
    { name: "stiffness.z", drives: "the tool's stiffness" },
  ]);
  const policy = { simulated: true, infer: () => ({ actions: rows(20, () => still(30)), latencyMs: 20 }) };
  const { remarks } = await checkCell(cell, { policy, trials: 1 });
  expect(remarks).toMatchObject([{ level: "problem", code: "WRENCH_RANGE" }]);
});
