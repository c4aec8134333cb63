import { join } from "node:path";
import { expect, it } from "vitest";
import { checkCell, createRuntime, loadCell, type Observation } from "../../src/index.ts";
import { scratch } from "../cli/reins.ts";
import { followWith } from "./cells.ts";

const SLOW = "robot: {rateHz: 100}";
const TIGHT =
  "robot: {collisionError: 0.1, toolSpeedMps: 0.1, joints: {waist: {upper: 0.5, velocity: 0.4, acceleration: 0.5}}}";
const [LAG_TICKS, SAG] = [10, 0.03];

/** The waist swings at up to 0.6 rad/s and 1.2 rad/s², on servos 100 ms late. */
async function swing(file: string, name: string) {
  const cell = await loadCell(file);
  const sent = new Array(LAG_TICKS).fill(cell.robot.home);
  const robot = {
    simulated: true,
    read: (atMs: number) => ({ atMs, q: sent[0].with(4, sent[0][4] - (atMs > 0 ? SAG : 0)) }),
    write: (q: readonly number[]) => void sent.splice(0, LAG_TICKS, ...sent.slice(1), [...q]),
  };
  const infer = ({ t }: Observation) =>
    Array.from({ length: 50 }, (_, at) =>
      cell.robot.home.with(0, 0.3 - 0.3 * Math.cos(2 * (t / 1000 + (at + 1) / 30))),
    );
  const record = join(scratch, name);
  const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, record });
  await runtime.run({ durationS: 4 });
  return record;
}

it("says which limits a run would meet, and with the proposed ones it meets none", async () => {
  const motion = await swing(followWith(SLOW, TIGHT), "tight");
  const result = await checkCell(await loadCell(followWith(SLOW, TIGHT)), { motion });
  const { binds = [], servos = [], proposedYaml = null, stillBinds } = result.measured.motion ?? {};
  const needed = Object.fromEntries(binds.map((bind) => [bind.code, bind.needed]));
  expect(result.passed).toBe(false);
  expect(Object.keys(needed).sort()).toEqual([
    "ACCELERATION_LIMIT",
    "POSITION_LIMIT",
    "TOOL_SPEED_LIMIT",
    "VELOCITY_LIMIT",
  ]);
  expect(needed.POSITION_LIMIT).toBeCloseTo(0.6, 2);
  expect(needed.VELOCITY_LIMIT).toBeCloseTo(0.6, 1);
  expect(servos[0].lagMs).toBe(100);
  expect(servos[4]).toMatchObject({ lagMs: null, sag: expect.closeTo(SAG, 3) });
  expect(stillBinds).toEqual([]);
  const again = await checkCell(await loadCell(followWith(SLOW, TIGHT, proposedYaml)), { motion });
  expect(again).toMatchObject({ passed: true, measured: { motion: { binds: [], proposedYaml: null } } });
  await expect(checkCell(await loadCell("insert"), { motion })).rejects.toThrow(/its joints are/);
  await expect(checkCell(await loadCell("follow"), { motion: scratch })).rejects.toThrow(
    /no recorded motion/,
  );
});

it("names the unit of a run in degrees, and proposes nothing from its chunks", async () => {
  const cell = await loadCell(followWith(SLOW));
  const { home } = cell.robot;
  const robot = { simulated: true, read: (atMs: number) => ({ atMs, q: home }), write: () => undefined };
  const infer = () =>
    Array.from({ length: 50 }, (_, at) => home.with(0, 0.01 * at).map((rad) => (rad * 180) / Math.PI));
  const motion = join(scratch, "degrees");
  await (await createRuntime({ cell, robot, policy: { simulated: true, infer }, record: motion })).run({
    durationS: 1,
  });
  expect(await checkCell(cell, { motion })).toMatchObject({
    remarks: [{ level: "problem", message: expect.stringContaining("degrees"), fix: "actions: {unit: deg}" }],
    measured: { motion: { binds: [], proposedYaml: null } },
  });
});
