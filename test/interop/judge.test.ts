import { cp, readFile, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Geometry } from "../../dist/bench/geometry.js";
import { judge } from "../../dist/bench/judge.js";
import { Sweep } from "../../dist/bench/sweep.js";
import { audit, createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";
import { scratchFolder } from "../stories/play.ts";

async function recorded(cell, durationS?: number) {
  const record = join(await scratchFolder(), "run");
  const runtime = await createRuntime({ cell, robot: await simulate(cell), policy: standIn(cell), record });
  await runtime.run({ durationS });
  return record;
}

it("passes a sound run, and fails it once its record is cut short", async () => {
  const run = await recorded(await loadCell("follow"), 1);
  await judge(run);
  const file = join(run, "record.mcap");
  await truncate(file, (await readFile(file)).length >> 1);
  await expect(judge(run)).rejects.toThrow("fails its audit");
});

it("finds a link that the guard and the audit both saw too small", async () => {
  const folder = await scratchFolder();
  await cp("cells", folder, { recursive: true });
  const run = await recorded(await loadCell(join(folder, "follow.yaml")), 1);
  await judge(run, folder);
  const file = join(folder, "models/bare/tool.xml");
  const xml = await readFile(file, "utf8");
  await writeFile(file, xml.replace('<site name="tool"', '<geom type="sphere" size="0.6"/>$&'));
  expect((await audit(run)).passed).toBe(true);
  await expect(judge(run, folder)).rejects.toThrow(/table and \w+ are -/);
});

it("finds a thin wall that lies between two clear commands", async () => {
  const wall = { shape: "box", sizeM: [1, 0.001, 1], atM: [0.7, 0, 0.5] };
  const cell = await loadCell("follow");
  const world = { ...cell.world, obstacles: { wall: { ...wall, rpyRad: [0, 0, 0] } } };
  const geometry = await Geometry.of({ ...cell, world });
  const sweep = new Sweep({ ...cell, world }, geometry);
  const at = (t, waist) => sweep.faultAt({ t, card: "follow", sent: cell.robot.home.with(0, waist) });
  expect(at(0, -1)).toBeUndefined();
  expect(at(1, 1)).toMatch(/wall and .* just before 1 ms/);
  geometry.delete();
});

it("follows a mobile base through the map", async () => {
  const cell = await loadCell("deliver");
  await judge(await recorded(cell));
  const geometry = await Geometry.of(cell);
  const sweep = new Sweep(cell, geometry);
  const stowed = { t: 0, card: "to-pick", sent: cell.robot.home };
  sweep.moveBase([0, 0, 0]);
  expect(sweep.faultAt(stowed)).toBeUndefined();
  const reaching = { ...stowed, sent: [0, 0.88, 0.45, 0, 0.24, 0, 0.028] };
  sweep.restart();
  expect(sweep.faultAt(reaching)).toBeUndefined();
  sweep.moveBase([0.5, 0, 0]);
  expect(sweep.faultAt(reaching)).toMatch(/pick_table and/);
  geometry.delete();
});
