import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { decompress, isLoaded } from "@foxglove/wasm-zstd";
import { McapIndexedReader, Opcode, TempBuffer } from "@mcap/core";
import { describe, expect, it } from "vitest";
import { TOPICS } from "../../actors/packets.ts";
import { eventToJson } from "../../src/record/format/event-codec.ts";
import { isTickTopic, type Message } from "../../src/record/format/layout.ts";
import { DIST, reins } from "../cli/reins.ts";
import { header, readAll, record, sampleRun, scratchFolder } from "../record/packets.ts";

const PYTHON = join(import.meta.dirname, "../../.venv/bin/python");
const written = sampleRun(1000);

function asPythonSeesIt({ topic, packet }: Message): object {
  // Protobuf has neither nulls nor empty lists, and a robot with no base has no stamp for one.
  const present = Object.entries(packet).filter(
    ([key, value]) => value !== null && !isDeepStrictEqual(value, []) && (key !== "baseT" || packet.base),
  );
  const fields = isTickTopic(topic) ? Object.fromEntries(present) : JSON.parse(eventToJson(packet));
  return { topic, logTime: packet.t * 1e6, packet: fields };
}

function expectPythonToRead(file: string, messages: Message[]) {
  const script = join(import.meta.dirname, "record_reader.py");
  const seen = JSON.parse(execFileSync(PYTHON, [script, file], { encoding: "utf8", maxBuffer: 1 << 26 }));
  const counts = TOPICS.map((name) => [name, messages.filter(({ topic }) => topic === name).length]);
  expect(seen.counts).toEqual(Object.fromEntries(counts));
  expect(seen.messages).toEqual(messages.map(asPythonSeesIt));
  return seen;
}

it("Python's mcap reads every value of a record, given only the schemas in it", async () => {
  const file = await record(written, { outcome: "succeeded" });
  const seen = expectPythonToRead(file, written);
  expect(seen.compressions.length).toBeGreaterThan(1);
  expect(new Set(seen.compressions)).toEqual(new Set(["zstd"]));
  expect(seen.metadata).toMatchObject({
    "reins.header": { version: "1", cellHash: header.cell.hash },
    "reins.seal": { summary: '{"outcome":"succeeded"}' },
  });
});

it("the indexed reader that Foxglove uses seeks by topic and time", async () => {
  await isLoaded;
  const reader = await McapIndexedReader.Initialize({
    readable: new TempBuffer(new Uint8Array(readFileSync(await record(written)))),
    decompressHandlers: { zstd: (bytes, size) => decompress(bytes, Number(size)) },
  });
  const times: number[] = [];
  const range = { topics: ["command"], startTime: 300_000_000n, endTime: 899_000_000n, validateCrcs: true };
  for await (const { logTime } of reader.readMessages(range)) times.push(Number(logTime) / 1e6);
  expect(times).toEqual(Array.from({ length: 600 }, (_, index) => 300 + index));
});

describe("`reins repair`", () => {
  async function sample() {
    const bytes = readFileSync(await record(written, { outcome: "succeeded" }));
    const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(new Uint8Array(bytes)) });
    const indexesAt = Number(reader.summaryOffsetsByOpcode.get(Opcode.CHUNK_INDEX).groupStart);
    const [first, second] = reader.chunkIndexes.map((index) => ({
      middle: Number(index.chunkStartOffset + index.chunkLength / 2n),
      count: (Number(index.messageIndexLength) - 15 * index.messageIndexOffsets.size) / 16,
    }));
    return { bytes, indexesAt, first, second };
  }

  function saved(content: Uint8Array) {
    const folder = scratchFolder();
    writeFileSync(join(folder, "record.mcap"), content);
    return [folder, join(folder, "repaired")];
  }

  it.each([
    [
      "cut 44 bytes into a chunk index",
      /cut short/,
      ({ bytes, indexesAt }) => [bytes.subarray(0, indexesAt + 44), written],
    ],
    [
      "cut in a chunk",
      /cut short/,
      ({ bytes, first, second }) => [bytes.subarray(0, second.middle), written.slice(0, first.count)],
    ],
    ["cut in its first chunk", /cut short/, ({ bytes, first }) => [bytes.subarray(0, first.middle), []]],
    [
      "with a damaged chunk",
      /damaged chunk/,
      ({ bytes, first, second }) => [
        bytes.with(second.middle, ~bytes[second.middle]),
        written.toSpliced(first.count, second.count),
      ],
    ],
  ])("gives Python's indexed reader every whole chunk of a record %s", async (_, problem, spoil) => {
    const [content, left] = spoil(await sample());
    const [run, out] = saved(content);
    const { code, stdout } = await reins("repair", run, "--out", out, "--json");
    const result = JSON.parse(stdout);
    expect(code).toBe(0);
    expect(result).toMatchObject({ messages: left.length, problem: expect.stringMatching(problem) });
    expectPythonToRead(result.record, left);
    const { opened, messages } = await readAll(result.record);
    expect(messages).toEqual(left);
    expect(opened).toMatchObject({ complete: false, problem: expect.stringMatching(problem) });
  });

  it("exits non-zero and leaves no file when the copy cannot be written whole", async () => {
    const { bytes, indexesAt } = await sample();
    const [run, out] = saved(bytes.subarray(0, indexesAt + 44));
    const command = [process.execPath, join(DIST, "src/cli/main.js"), "repair", run, "--out", out];
    const limit = `--fsize=${Math.floor(0.9 * bytes.length)}`;
    const { status, stderr } = spawnSync("prlimit", [limit, ...command], { encoding: "utf8" });
    expect([status, stderr]).toEqual([2, expect.stringContaining("could not be repaired")]);
    expect(existsSync(join(out, "record.mcap"))).toBe(false);
  });

  it("refuses a file cut in its header, and never writes over the original", async () => {
    const { bytes } = await sample();
    expect((await reins("repair", ...saved(bytes.subarray(0, 100)).toSpliced(1, 0, "--out"))).code).toBe(2);
    const [run] = saved(bytes);
    expect((await reins("repair", run, "--out", run)).stderr).toContain("already exists");
    expect(readFileSync(join(run, "record.mcap")).equals(bytes)).toBe(true);
  });
});
