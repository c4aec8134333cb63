import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { inFolder } from "../../src/campaign/journal.ts";
import { scratch } from "../cli/reins.ts";

it("lets one campaign into a folder at a time, and is not stopped by a dead one's lock", async () => {
  const folder = join(scratch, "locked");
  const enter = (work = async () => "in") => inFolder(folder, { runs: 1 }, work);
  const leaveLock = (pid) => writeFileSync(join(folder, `${pid}-${randomUUID()}.lock`), "");
  mkdirSync(folder);
  leaveLock(spawnSync(process.execPath, ["--version"]).pid);
  leaveLock(process.pid);
  await expect(enter(() => enter())).rejects.toThrow(/another campaign is running/);
  expect(await enter()).toBe("in");
  expect(readdirSync(folder)).toEqual(["plan.json"]);
  leaveLock(process.ppid);
  await expect(enter()).rejects.toThrow(/another campaign is running/);
});
