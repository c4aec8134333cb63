import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { McapIndexedReader, TempBuffer } from "@mcap/core";
import { describe, expect, test } from "vitest";
import {
  audit,
  createAuditor,
  createRuntime,
  InputError,
  loadCell,
  replay,
  simulate,
  standIn,
} from "../../dist/src/index.js";
import { reins } from "../cli/reins.ts";
import { auditInMemory, brokenIn, newFolder, read, recorded, rewritten, withSummary } from "./doctor.ts";

const ROOT = join(import.meta.dirname, "../..");
const held = await recorded("hold-and-resume");

async function ran(overrides, options = {}, disguise = (robot) => robot) {
  const [cell, record] = [await loadCell("follow", { overrides }), newFolder()];
  const robot = disguise(await simulate(cell));
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell), record, ...options });
  await runtime.run({ durationS: 0.3 });
  return read(record);
}

test("the auditor runs none of the code that it judges, however far its imports are followed", () => {
  const folder = join(ROOT, "src/audit");
  const files = new Set(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".ts"))
      .map((file) => join(folder, file)),
  );
  for (const file of files) {
    const code = readFileSync(file, "utf8").replace(/^(import|export) type \{[^}]*\} from .*/gm, "");
    for (const [, path] of code.matchAll(/(?:from |import\(|import )"(\.[^"]+)"/g))
      files.add(resolve(dirname(file), path));
  }
  const paths = [...files].map((file) => relative(ROOT, file));
  // From the core come only the list of topics, a size limit and the text of a thrown value.
  expect(paths.filter((path) => !/^src\/(audit|record)\//.test(path)).sort()).toEqual([
    "actors/bringup/manifest.ts",
    "actors/packets.ts",
    "actors/thrown.ts",
    "src/bounded-file.ts",
    "src/errors.ts",
    "src/model/mujoco.ts",
  ]);
});

describe("no false alarm", () => {
  test("in real time", async () => {
    const run = await ran({}, { paced: true });
    expect(run.header.clock).toBe("paced");
    expect(brokenIn(await audit(run.folder))).toEqual([]);
  });

  test("on hardware that is receive-only", async () => {
    const run = await ran({}, {}, (robot) => Object.assign(robot, { simulated: false }));
    expect(run.header.receiveOnly).toBe(true);
    expect(brokenIn(await audit(run.folder))).toEqual([]);
  });

  test("from auditors of one cell that are fed in turn", async () => {
    const runs = [await recorded("insert"), await recorded("scripted-grasp")];
    const auditors = await Promise.all(runs.map(({ header }) => createAuditor(header)));
    for (let index = 0; runs.some(({ messages }) => index < messages.length); index++) {
      for (const [which, { messages }] of runs.entries())
        if (messages[index]) auditors[which].write(messages[index].topic, messages[index].packet);
    }
    for (const [which, run] of runs.entries()) {
      const result = auditors[which].finish({ complete: true, problem: null, summary: run.summary });
      expect(result).toEqual({ ...(await auditInMemory(run)), passed: true });
    }
  });
});

describe("a record that is cut off", async () => {
  const bytes = readFileSync(join(held.folder, "record.mcap"));
  const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(new Uint8Array(bytes)) });
  const CHUNK_INDEX = 0x08;
  const second = reader.chunkIndexes[1];
  const inFirstChunk = reader.chunkIndexes[0].messageIndexOffsets.size;
  const firstCount = (Number(reader.chunkIndexes[0].messageIndexLength) - 15 * inFirstChunk) / 16;

  test.each([
    [
      "44 bytes into a chunk index",
      reader.summaryOffsetsByOpcode.get(CHUNK_INDEX).groupStart + 44n,
      held.messages.length,
    ],
    ["inside a chunk", second.chunkStartOffset + second.chunkLength / 2n, firstCount],
  ])("%s gives its whole chunks, and does not pass", async (_, cut, count) => {
    const folder = newFolder();
    writeFileSync(join(folder, "record.mcap"), bytes.subarray(0, Number(cut)));
    expect((await read(folder)).messages).toEqual(held.messages.slice(0, count));
    const { code, stdout } = await reins("audit", folder, "--json");
    const result = JSON.parse(stdout);
    expect(result).toMatchObject({
      passed: false,
      complete: false,
      problem: expect.stringMatching(/cut short/),
    });
    expect([code, brokenIn(result)]).toEqual([1, ["P8"]]);
  });
});

test("the command exits 0 for a good run, and 2 for no run", async () => {
  const [good, none] = await Promise.all([reins("audit", held.folder), reins("audit", newFolder())]);
  expect(good).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/kept every promise[\s\S]*P8 .* held/),
  });
  expect(none).toMatchObject({ code: 2, stderr: expect.stringMatching(/does not exist/) });
});

describe("replay", () => {
  test("with a changed limit names the first tick that differs, and the setting", async () => {
    const file = join(newFolder(), "slower.yaml");
    const text = readFileSync(join(ROOT, "cells/follow.yaml"), "utf8").replaceAll(
      "models/",
      `${ROOT}/cells/models/`,
    );
    writeFileSync(file, text.replace("jerk: 500", "jerk: 50"));
    const { code, stdout } = await reins("replay", held.folder, "--cell", file);
    expect(code).toBe(1);
    expect(stdout).toMatch(/first differ on tick \d+[\s\S]*robot\.joints\.waist\.jerk +500 -> 50/);
  });

  test("with a setting that changes no command still matches", async () => {
    const { folder } = await ran({});
    const cell = await loadCell("follow", { overrides: { recovery: { maxReplans: 9 } } });
    expect(await replay(folder, { cell })).toMatchObject({
      matches: true,
      changedSettings: [{ path: "recovery.maxReplans", recorded: 3, replayed: 9 }],
    });
  });

  test.each([
    [/another robot/, "insert", {}],
    [/rateHz 500/, "follow", { robot: { rateHz: 500 } }],
  ])("refuses %s", async (message, name, overrides) => {
    const replaying = replay(held.folder, { cell: await loadCell(name, { overrides }) });
    await expect(replaying).rejects.toThrow(InputError);
    await expect(replaying).rejects.toThrow(message);
  });

  test("notices a summary whose hash is not the record's", async () => {
    const result = await replay(await rewritten(withSummary(held, { commandHash: "0" })));
    expect(result).toMatchObject({
      matches: false,
      firstDifference: null,
      problem: expect.stringMatching(/commandHash is 0/),
    });
  });
});
