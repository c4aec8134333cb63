import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { audit, createRuntime, explainRun, loadCell, simulate, standIn } from "../../../dist/src/index.js";
import { reins } from "../../cli/reins.ts";
import { everyTick, exported, play, view } from "../../console/runs.ts";
import { scratchFolder } from "../../record/packets.ts";

async function simulated(name: string, options: object = {}) {
  const [cell, record] = [await loadCell(name), join(scratchFolder(), "run")];
  const runtime = await createRuntime({
    cell,
    robot: await simulate(cell),
    policy: standIn(cell),
    record,
  });
  await runtime.run(options);
  return record;
}

it("names the cause that explain names, with its diagnosis, before the seal and after", async () => {
  const run = await play("wrench-saturation");
  const { cause, diagnosis } = await explainRun(run);
  const bytes = readFileSync(join(run, "record.mcap"));
  const unsealed = join(scratchFolder(), "record.mcap");
  writeFileSync(unsealed, bytes.subarray(0, bytes.indexOf("reins.seal")));
  for (const opened of [await view(run), await view(unsealed, () => true)]) {
    const shown = (await opened.status()).cause;
    expect(shown).toMatchObject({
      code: "WRENCH_SATURATED",
      t: cause?.t,
      card: cause?.card,
      advice: cause?.advice,
    });
    expect(shown?.what).toContain(diagnosis?.evidence.replace("WRENCH_SATURATED came first. ", ""));
    expect(shown?.what).toContain(diagnosis?.layer);
    expect(shown?.response).toMatch(/back it out.*needs a person/);
    expect(`${shown?.what} ${shown?.response}`).not.toMatch(/[A-Z]_[A-Z]|(^|\. )[a-z]/);
  }
});

it("shows a mission's steps, and its base and carton in the map", async () => {
  const run = await simulated("deliver");
  const opened = await view(run);
  const { steps, endMs } = await opened.status();
  expect(steps.length).toBeGreaterThan(10);
  expect(steps).toEqual((await explainRun(run)).steps);
  expect(opened.info.scene.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["place_table", "carton"]),
  );
  const { basePose, parts } = await opened.moment(endMs);
  const [x, y, yaw] = (await exported(run, "state")).at(-1).base;
  expect(basePose.position[0]).toBeCloseTo(x + 0.05 * Math.cos(yaw), 6);
  expect(basePose.position[1]).toBeCloseTo(y + 0.05 * Math.sin(yaw), 6);
  expect(Math.hypot(parts.carton.position[0] - 0.4, parts.carton.position[1] - 0.95)).toBeLessThan(0.08);
  const driving = await opened.moment(steps.findLast(({ card }) => card === "to-place")?.t ?? 0);
  // The heights of the cell's base.stow.payload.
  expect(driving.parts.carton.position[2]).toBeGreaterThan(0.36);
  expect(driving.parts.carton.position[2]).toBeLessThan(0.52);
});

it("answers for a long record before it has read it all, and then for the whole", async () => {
  const run = await simulated("follow", { durationS: 50 });
  const opened = await view(run);
  const { readShare, endMs } = await opened.status();
  expect(readShare).toBeLessThan(1);
  const end = { ...everyTick(endMs), fromMs: endMs - 1000 };
  expect((await opened.stretch(end)).t).toHaveLength(1001);
  await expect.poll(async () => (await opened.status()).readShare, { timeout: 60_000 }).toBe(1);
  const whole = await opened.stretch({ ...everyTick(endMs, 1), buckets: 1 });
  const sent = (await exported(run, "command")).map((command) => command.sent[1]).sort((a, b) => a - b);
  expect(whole.series.sent).toEqual({ min: [Math.fround(sent[0])], max: [Math.fround(sent.at(-1))] });
  expect(whole.chunks.map(({ chunkId }) => chunkId)).toEqual(
    (await exported(run, "chunk")).map(({ chunkId }) => chunkId),
  );
  expect((await opened.stretch(end)).phases[0].label).toBe("FREE_SPACE.follow");
  expect((await opened.moment(endMs - 1000)).charts.task?.path).toBe("FREE_SPACE.follow");
});

it("opens, replays and audits a record whose transitions name no guard", async () => {
  const run = join(import.meta.dirname, "before-guards.mcap");
  expect((await exported(run, "transition")).filter((transition) => "guard" in transition)).toEqual([]);
  const opened = await view(run);
  const { state, cause, endMs } = await opened.status();
  expect([state, cause?.code]).toEqual(["sealed", "EXTERNAL_STOP"]);
  expect((await opened.moment(endMs)).charts.safety?.last?.toPath).toBe("TRIPPED");
  expect((await audit(run)).passed).toBe(true);
  expect((await reins("replay", run)).code).toBe(0);
});
