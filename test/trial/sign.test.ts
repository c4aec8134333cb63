import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { applyOverrides } from "../../src/cell/data.ts";
import { allowTuple, besideCell, makeKey } from "../../src/index.ts";
import { follow, newCell, newKey, promotionOf, sign, tupleFor } from "./desk.ts";

const openKey = newKey().keyFile;
chmodSync(openKey, 0o644);
const slower = applyOverrides(follow, { robot: { rateHz: 50 } });

it.each([
  [{ promotion: promotionOf(follow, "A", { replay: "failed" }) }, /failed stages: replay/],
  [{ promotion: promotionOf(slower) }, /another tuple: it differs in modeAndRate/],
  [{ promotion: promotionOf(follow, "A", { faults: "untested" }) }, /fallbacks untested: resume, replan\./],
  [{ promotion: { ...promotionOf(follow), robot: { id: "other", calibration: "c1" } } }, /robot "other"/],
  [{ promotion: undefined }, /Make one with `reins promote`/],
  [{ stop: " ", holder: "A\u001b[2J" }, /--stop is missing.*\n--holder is missing/],
  [{ hours: Number.NaN }, /--hours/],
  [{ keyFile: undefined }, /Add --new-key/],
  [{ keyFile: openKey }, /open to other users/],
])("refuses to sign, and writes nothing (%#)", async (options, reason) => {
  const cell = newCell();
  await expect(sign(cell, options)).rejects.toThrow(reason);
  expect(readdirSync(cell.folder)).toEqual([]);
});

it.each([undefined, () => false, () => "yes"])("signs nothing without a plain yes (%#)", async (confirm) => {
  const cell = newCell();
  expect(await sign(cell, { confirm })).toBeNull();
  expect(readdirSync(cell.folder)).toEqual([]);
});

it("needs assumed limits confirmed, and lists them and the untested stages", async () => {
  const cell = newCell(applyOverrides(follow, { robot: { joints: { elbow: { assumed: ["jerk"] } } } }));
  await expect(sign(cell)).rejects.toThrow(/only assumed: elbow\.jerk = 500/);
  const promotion = promotionOf(cell, "A", { controller: "untested" });
  const { card } = await sign(cell, { promotion, confirmLimits: () => true });
  expect(card.terms.evidence).toMatchObject({
    confirmedLimits: ["elbow.jerk = 500"],
    untested: ["controller", "trial"],
  });
});

it("keeps keys out of the project", async () => {
  const { folder } = newCell();
  await expect(makeKey(folder, join(folder, "key.pem"))).rejects.toThrow(/outside the project/);
});

it.each([[[]], [["retreat"]]])("asks for no fallback that the skill cannot reach (%j)", async (fallbacks) => {
  const cell = newCell(applyOverrides(follow, { skills: { follow: { fallbacks } } }));
  const { card } = await sign(cell, { promotion: promotionOf(cell, "A", { faults: "untested" }) });
  expect(card.terms.evidence.untested).toContain("faults");
});

it("lists the faults that a quick promotion left out", async () => {
  const { card } = await sign(newCell(), { promotion: { ...promotionOf(follow), untestedFaults: ["NaN"] } });
  expect(card.terms.evidence.untestedFaults).toEqual(["NaN"]);
});

it("rolls back only to a tuple that was signed for this robot, even if that has expired", async () => {
  const cell = newCell();
  const signed = async (name, options) =>
    (await sign(cell, { promotion: promotionOf(cell, name), ...options })).card;
  const manifest = besideCell(cell, "manifest");
  await allowTuple(manifest, tupleFor(cell, "unsigned"));
  const expired = await signed("expired", { hours: 1e-9 });
  expect(expired.terms.rollback).toBeNull();
  await signed("other robot", { robot: "arm-8" });
  await signed("other calibration", { calibration: "c2" });
  await signed("untrusted", { keyFile: newKey().keyFile });
  const forged = tupleFor(cell, "forged");
  await allowTuple(manifest, forged, { ...expired, terms: { ...expired.terms, tuple: forged } });
  expect((await signed("A")).terms.rollback.checkpoint).toBe("expired");
});
