import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { type ChunkIndex, MCAP_MAGIC, McapIndexedReader, McapRecordBuilder, TempBuffer } from "@mcap/core";
import { describe, expect, it } from "vitest";
import { InputError } from "../../src/errors.ts";
import { exportTopic } from "../../src/record/export.ts";
import { openRecord } from "../../src/record/reader.ts";
import { command, readAll, record, sampleRun, scratchFolder, state } from "./packets.ts";

const INDEX_PREFIX_BYTES = 15;
const INDEX_ENTRY_BYTES = 16;

interface Sample {
  readonly bytes: Buffer;
  /** As the library's own indexed reader finds them. */
  readonly chunks: readonly { start: number; end: number; count: number }[];
  readonly summaryStart: number;
}

function locate(index: ChunkIndex): Sample["chunks"][number] {
  const entryBytes = Number(index.messageIndexLength) - index.messageIndexOffsets.size * INDEX_PREFIX_BYTES;
  const start = Number(index.chunkStartOffset);
  return { start, end: start + Number(index.chunkLength), count: entryBytes / INDEX_ENTRY_BYTES };
}

const written = sampleRun(1000);

async function sample(): Promise<Sample> {
  const bytes = readFileSync(await record(written));
  const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(new Uint8Array(bytes)) });
  expect(reader.chunkIndexes.length).toBeGreaterThan(2);
  return { bytes, chunks: reader.chunkIndexes.map(locate), summaryStart: Number(reader.footer.summaryStart) };
}

function save(bytes: Uint8Array | string): string {
  const file = join(scratchFolder(), "copy.mcap");
  writeFileSync(file, bytes);
  return file;
}

function flipped(bytes: Buffer, at: number): Buffer {
  const copy = Buffer.from(bytes);
  copy[at] ^= 0x55;
  return copy;
}

describe("reading a record", () => {
  it("gives only the topics asked for", async () => {
    const { messages } = await readAll(await record(written), ["reason", "command"]);
    expect(messages).toEqual(written.filter(({ topic }) => topic === "reason" || topic === "command"));
  });

  it("loses no reason where the index does not list each chunk's channels, as MCAP allows", async () => {
    const { bytes, summaryStart } = await sample();
    const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(new Uint8Array(bytes)) });
    const builder = new McapRecordBuilder();
    for (const index of reader.chunkIndexes)
      builder.writeChunkIndex({ ...index, messageIndexOffsets: new Map(), messageIndexLength: 0n });
    builder.writeFooter({ summaryStart: BigInt(summaryStart), summaryOffsetStart: 0n, summaryCrc: 0 });
    const summary = Buffer.from(builder.buffer);
    summary.writeUInt32LE(crc32(summary.subarray(0, -4)), summary.length - 4);
    const file = save(Buffer.concat([bytes.subarray(0, summaryStart), summary, Buffer.from(MCAP_MAGIC)]));
    const { messages } = await readAll(file, ["reason"]);
    expect(messages).toEqual(written.filter(({ topic }) => topic === "reason"));
  });

  it("gives every whole chunk of a file cut anywhere, and marks it incomplete", async () => {
    const { bytes, chunks, summaryStart } = await sample();
    const cuts = [
      ...chunks.flatMap(({ start, end }) => [start, start + 5, (start + end) >> 1, end - 1, end, end + 20]),
      ...[-14, -1, 0, 1, 44].map((offset) => summaryStart + offset),
      ...[400, 300, 200, 37, 9, 8, 1].map((missing) => bytes.length - missing),
    ];
    for (const cut of cuts) {
      const { opened, messages } = await readAll(save(bytes.subarray(0, cut)));
      const count = chunks.filter(({ end }) => end <= cut).reduce((sum, chunk) => sum + chunk.count, 0);
      expect(messages).toHaveLength(count);
      expect(messages.at(-1)).toEqual(written[count - 1]);
      expect(opened).toMatchObject({ complete: false, problem: expect.stringContaining(`at byte ${cut}`) });
    }
  });

  it("skips a damaged chunk, or one that claims a huge size, and reads on", async () => {
    const { bytes, chunks } = await sample();
    const [first, second] = chunks;
    const others = written.toSpliced(first.count, second.count);
    for (const [at, problem] of [
      [(second.start + second.end) >> 1, /damaged chunk/],
      [second.start + 28, /too large/],
    ] as const) {
      const { opened, messages } = await readAll(save(flipped(bytes, at)));
      expect(messages).toEqual(others);
      expect(opened).toMatchObject({ complete: false, problem: expect.stringMatching(problem) });
    }
  });

  it("notices damage in a chunk that holds none of the topics asked for", async () => {
    const { bytes, chunks } = await sample();
    const { start, end } = chunks[1];
    expect((await readAll(save(bytes), ["episode"])).opened.complete).toBe(true);
    const { opened } = await readAll(save(flipped(bytes, (start + end) >> 1)), ["episode"]);
    expect(opened).toMatchObject({ complete: false, problem: expect.stringContaining("checksum") });
  });

  it("notices a changed byte outside the chunks", async () => {
    const { bytes, chunks, summaryStart } = await sample();
    const places = [bytes.indexOf("stand-in"), chunks[0].end + 30, chunks[1].start + 6, summaryStart + 40];
    for (const at of [...places, bytes.length - 20, bytes.length - 3]) {
      expect((await readAll(save(flipped(bytes, at)), [])).opened.complete).toBe(false);
    }
  });

  it("names the cause and the fix when there is no record to read", async () => {
    const { bytes } = await sample();
    const newer = Buffer.from(bytes);
    newer.write("2", bytes.indexOf("version\x01\0\0\x001") + 11);
    for (const [run, message] of [
      [join(scratchFolder(), "nowhere"), /nowhere does not exist.*--out/],
      [scratchFolder(), /record.mcap does not exist.*--out/],
      [save("some other kind of file"), /cannot be read as a Reins record.*no MCAP magic/],
      [save(bytes.subarray(0, 100)), /cannot be read as a Reins record.*cut short/],
      [save(newer), /format 2.*Upgrade Reins/],
    ] as const) {
      await expect(openRecord(run)).rejects.toThrow(InputError);
      await expect(openRecord(run)).rejects.toThrow(message);
    }
  });
});

describe("exporting a topic", () => {
  async function exported(run: string, topic: string): Promise<{ rows: object[]; problem: string | null }> {
    const blocks = exportTopic(run, topic);
    let text = "";
    for await (const block of blocks) text += block;
    const lines = text.split("\n").slice(0, -1);
    return { rows: lines.map((line) => JSON.parse(line)), problem: blocks.problem };
  }

  it("prints full precision, and leaves out a wrench or gripper that is not there", async () => {
    const bare = [
      state(2, { wrench: null, trueWrench: null }),
      command(2, { gripper: null, torque: null, chunkId: null }),
    ];
    const file = await record([state(1), command(1), ...bare]);
    const states = await exported(file, "state");
    const commands = await exported(file, "command");
    expect(states).toEqual({
      rows: [
        { ...state(1).packet, base: undefined, baseT: undefined, baseStill: undefined },
        expect.objectContaining({ t: 2 }),
      ],
      problem: null,
    });
    expect(Object.keys(states.rows[1]).filter((key) => /wrench/i.test(key))).toEqual([]);
    expect(commands.rows).toEqual([
      { ...command(1).packet, base: undefined },
      expect.objectContaining({ chunkId: null }),
    ]);
    expect(commands.rows[1]).not.toHaveProperty("gripper");
    expect(commands.rows[1]).not.toHaveProperty("torque");
  });

  it("says afterwards that the record was cut", async () => {
    const { bytes, chunks } = await sample();
    const { rows, problem } = await exported(save(bytes.subarray(0, chunks[1].end)), "input");
    expect(rows[0]).toHaveProperty("input.envelope.actions", [
      ...["NaN", "Infinity", "-Infinity", "-0"],
      ...[0, Number.MIN_VALUE, 0.1 + 0.2],
    ]);
    expect(problem).toMatch(/cut short/);
  });

  it("lists the topics when given another", () => {
    expect(() => exportTopic("run", "states")).toThrow(InputError);
    expect(() => exportTopic("run", "states")).toThrow(/"states".*state, command, chunk, transition/);
  });
});
