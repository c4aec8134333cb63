import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { openRunView } from "../../dist/src/console/data/run-view.js";
import {
  audit,
  createRuntime,
  explainRun,
  InputError,
  loadCell,
  replay,
  simulate,
  standIn,
} from "../../dist/src/index.js";
import { refuseForeign } from "../../dist/src/record/read/foreign.js";
import { edit, newFolder, read, rewritten, withCell } from "../audit/doctor.ts";

const [cell, record] = [await loadCell("follow", { overrides: { robot: { rateHz: 100 } } }), newFolder()];
const runtime = await createRuntime({
  cell,
  robot: await simulate(cell),
  policy: standIn(cell),
  record,
  faults: ["estop@0.2"],
});
await runtime.run({ durationS: 0.3 });
await runtime.close();
const run = await read(record);

test("a record with good checksums and half a cell is refused by all that interpret it", async () => {
  const folder = await rewritten(withCell(run, (cell) => delete cell.skills));
  for (const interpret of [audit, replay, openRunView])
    await expect(interpret(folder)).rejects.toThrow(InputError);
});

test("the failure behind such a refusal can be had for a report", async () => {
  const folder = await rewritten(withCell(run, (cell) => delete cell.skills));
  const env = { ...process.env, NODE_DEBUG: "reins" };
  const { status, stderr } = spawnSync(process.execPath, ["dist/src/cli/main.js", "replay", folder], { env });
  expect(status).toBe(2);
  expect(String(stderr)).toMatch(/NODE_DEBUG=reins\.\n.*TypeError.*\n +at /);
});

test("a broken installation is not blamed on the record", async () => {
  const missing = await import(`${newFolder()}/absent.js`).catch((error) => error);
  expect(() => refuseForeign(record, missing)).toThrow(missing);
});

test("a packet that lacks a field makes its record incomplete", async () => {
  const folder = await rewritten(edit(run, "reason", () => true, { message: undefined }));
  expect(await explainRun(folder)).toMatchObject({
    complete: false,
    problem: expect.stringMatching(/lacks a field/),
  });
});

test("a model that would give MuJoCo a NaN is refused, and the next audit is sound", async () => {
  const folder = await rewritten(withCell(run, (cell) => delete cell.model.links[3].joint.multiplier));
  await expect(audit(folder)).rejects.toThrow(InputError);
  expect((await audit(record)).passed).toBe(true);
});
