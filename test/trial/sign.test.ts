import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { applyOverrides } from "../../src/cell/data.ts";
import { besideCell, loadCell, makeKey, writePromotion } from "../../src/index.ts";
import { readPapers } from "../../src/trial/papers.ts";
import { reins } from "../cli/reins.ts";
import { follow, newCell, newFolder, newKey, promotionOf, sign } from "./desk.ts";

const openKey = newKey().keyFile;
chmodSync(openKey, 0o644);
const slower = applyOverrides(follow, { robot: { rateHz: 50 } });

it.each([
  [{ promotion: promotionOf(follow, "A", { replay: "failed" }) }, /failed stages: replay/],
  [{ promotion: promotionOf(slower) }, /another tuple: it differs in modeAndRate/],
  [{ promotion: promotionOf(follow, "A", { faults: "untested" }) }, /fallbacks untested: SAFE_HOLD/],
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

it("goes from a promotion to a trusted card and back on the command line", async () => {
  const folder = newFolder();
  cpSync(follow.folder, folder, { recursive: true });
  const file = join(folder, "follow.yaml");
  const cell = await loadCell(file);
  const [cardFile, promotionFile] = [besideCell(cell, "card"), besideCell(cell, "promotion")];
  const args = [
    "sign",
    file,
    "--robot",
    "arm-7",
    "--calibration",
    "c1",
    "--stop",
    "power",
    "--holder",
    "Ada",
  ];
  await writePromotion(promotionFile, promotionOf(cell));
  const unconfirmed = await reins(...args, "--new-key");
  expect(unconfirmed).toMatchObject({ code: 1, stderr: expect.stringMatching(/UNTESTED +trial/) });
  expect(existsSync(cardFile)).toBe(false);
  const keyFile = join(process.env.XDG_CONFIG_HOME, "reins/signing-key.pem");
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);

  await sign(cell, { keyFile });
  await writePromotion(promotionFile, promotionOf(cell, "B"));
  const signed = await reins(...args, "--yes");
  expect(signed).toMatchObject({ code: 0, stdout: expect.stringContaining("Next:") });
  expect(JSON.stringify(signed)).not.toContain(readFileSync(keyFile, "utf8").split("\n")[1]);
  const trusted = async () => (await readPapers({ cell, trial: { card: cardFile } })).card.terms;
  expect(await trusted()).toMatchObject({ tuple: { checkpoint: "B" }, rollback: { checkpoint: "A" } });

  expect((await reins("rollback", file)).stdout).toMatch(/Serve +checkpoint "A"/);
  expect((await trusted()).tuple.checkpoint).toBe("A");
});
