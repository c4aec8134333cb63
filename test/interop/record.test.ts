import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { decompress, isLoaded } from "@foxglove/wasm-zstd";
import { McapIndexedReader, TempBuffer } from "@mcap/core";
import { expect, it } from "vitest";
import { TOPICS } from "../../actors/packets.ts";
import { eventToJson } from "../../src/record/format/event-codec.ts";
import { isTickTopic, type Message } from "../../src/record/format/layout.ts";
import { header, record, sampleRun } from "../record/packets.ts";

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

it("Python's mcap reads every value of a record, given only the schemas in it", async () => {
  const file = await record(written, { outcome: "succeeded" });
  const script = join(import.meta.dirname, "record_reader.py");
  const seen = JSON.parse(execFileSync(PYTHON, [script, file], { encoding: "utf8", maxBuffer: 1 << 26 }));
  const counts = TOPICS.map((name) => [name, written.filter(({ topic }) => topic === name).length]);
  expect(seen.counts).toEqual(Object.fromEntries(counts));
  expect(seen.messages).toEqual(written.map(asPythonSeesIt));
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
