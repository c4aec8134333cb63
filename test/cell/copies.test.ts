import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readyFolder } from "../../src/cell/find-cell.ts";
import { loadCell } from "../../src/cell/load-cell.ts";

function copyOfWipe(from = "", to = ""): string {
  const folder = mkdtempSync(join(tmpdir(), "reins-copy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "wipe.yaml");
  writeFileSync(file, readFileSync(join(readyFolder(), "wipe.yaml"), "utf8").replace(from, to));
  return file;
}

test("a ready cell that is copied alone names the folder that it needs", async () => {
  const file = copyOfWipe();
  const models = join(readyFolder(), "models");
  await expect(loadCell(file)).rejects.toThrow(`Copy the folder ${models} beside this file.`);
  cpSync(models, join(file, "..", "models"), { recursive: true });
  expect((await loadCell(file)).name).toBe("wipe");
});

test("a mistake under an anchor is told once", async () => {
  const { message } = await loadCell(copyOfWipe("forceN: 10", "forceN: -10")).catch((error) => error);
  expect(message.split("\n")).toEqual([expect.stringContaining("cards[2].press.forceN: -10 is too small")]);
});
