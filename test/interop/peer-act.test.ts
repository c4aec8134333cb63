import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, start } from "../cli/reins.ts";

test("the ACT example records, trains, serves, and has chunks admitted", async () => {
  const args = ["--demos", "3", "--steps", "100", "--seeds", "1"];
  const { code, stdout, stderr } = await start("examples/act/main.js", args).ended;
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/Inserted on [01] of 1 seeds/);
  const [{ policy, figures }] = JSON.parse(readFileSync(join(scratch, "runs/act/summaries.json"), "utf8"));
  expect(policy).toMatch(/^lerobot:/);
  const { accepted, trimmed } = figures.cards.find(({ card }) => card === "approach").verdicts;
  expect(accepted + trimmed).toBeGreaterThan(0);
}, 180_000);
