import { closeSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { decompress } from "@foxglove/wasm-zstd";
import { TOPICS, type Topic } from "../../actors/packets.ts";
import { InputError, messageOf } from "../errors.ts";
import { MESSAGE_PREFIX_BYTES, RECORD_FILE, RECORD_PREFIX_BYTES, SEAL_METADATA } from "./format/layout.ts";
import { type Chunk, McapIndexedReader, type Metadata, Opcode } from "./format/mcap.ts";
import { unpack } from "./read/decode-chunk.ts";
import { damagedChunk, NO_SUMMARY, unreadableEnd } from "./read/problems.ts";
import { channelsOf } from "./read/read-preamble.ts";
import { parseRecord, readRecords } from "./read/records.ts";
import { locateRecord } from "./reader.ts";
import { createFiles } from "./write/create-files.ts";
import { McapFile } from "./write/mcap-file.ts";
import { buildPreamble } from "./write/preamble.ts";

export interface Repair {
  /** The new MCAP file. */
  readonly record: string;
  readonly messages: number;
  /** What was wrong with the original file, as a sentence. Null if nothing was. */
  readonly problem: string | null;
}

const LOG_TIME_AT = RECORD_PREFIX_BYTES + 6;

/** Copies the messages of every whole chunk, byte for byte. */
class Salvage {
  messages = 0;
  problem: string | null = null;
  private seal = new Map<string, string>();

  constructor(
    private readonly output: McapFile,
    private readonly topics: ReadonlyMap<number, Topic>,
  ) {}

  async copy(file: string): Promise<void> {
    for await (const part of this.partsOf(file)) this.copyMessages(part);
    if (!this.seal.has("summary")) this.problem ??= NO_SUMMARY;
    // Fresh checksums must not make a damaged record pass for a whole one.
    if (this.problem !== null) this.seal.set("repaired", this.problem);
    this.output.finish(this.seal);
  }

  private async *partsOf(file: string): AsyncGenerator<Buffer> {
    try {
      for await (const record of readRecords(file)) {
        if (record[0] === Opcode.CHUNK) yield* this.unpacked(record);
        if (record[0] !== Opcode.METADATA) continue;
        const { name, metadata } = parseRecord(record) as Metadata;
        if (name === SEAL_METADATA) this.seal = metadata;
      }
    } catch (error) {
      this.problem ??= unreadableEnd(error);
    }
  }

  private unpacked(record: Buffer): Buffer[] {
    try {
      return [unpack(parseRecord(record) as Chunk)];
    } catch (error) {
      this.problem ??= damagedChunk(error);
      return [];
    }
  }

  private copyMessages(records: Buffer): void {
    for (let at = 0, end = 0; at < records.length; at = end) {
      end = at + RECORD_PREFIX_BYTES + records.readUInt32LE(at + 1);
      const topic = this.topics.get(records.readUInt16LE(at + RECORD_PREFIX_BYTES));
      if (records[at] !== Opcode.MESSAGE || !topic) continue;
      const timeMs = Number(records.readBigUInt64LE(at + LOG_TIME_AT)) / 1e6;
      this.output.add(TOPICS.indexOf(topic), timeMs, records.subarray(at + MESSAGE_PREFIX_BYTES, end));
      this.messages++;
    }
  }
}

/** Reads the file through its index with MCAP's own reader, which shares nothing with the writer here. */
async function confirmCount(file: string, copied: number): Promise<void> {
  const handle = await open(file);
  try {
    const reader = await McapIndexedReader.Initialize({
      readable: {
        size: async () => (await handle.stat({ bigint: true })).size,
        read: async (offset, size) =>
          (await handle.read(Buffer.alloc(Number(size)), 0, Number(size), Number(offset))).buffer,
      },
      decompressHandlers: { zstd: (bytes, size) => decompress(bytes, Number(size)) },
    });
    let found = 0;
    for await (const _ of reader.readMessages({ validateCrcs: true })) found++;
    const listed = Number(reader.statistics?.messageCount);
    if (found !== copied || listed !== copied)
      throw new Error(`${copied} messages were copied, but it lists ${listed} and its index finds ${found}`);
  } finally {
    await handle.close();
  }
}

/**
 * Writes what is left of a cut or damaged record to the folder `out`, as an indexed file that other tools open.
 * @throws InputError if there is no record to read, or the copy cannot be written and read back. None is then left.
 */
export async function repairRecord(run: string, out: string): Promise<Repair> {
  const { file, start } = await locateRecord(run);
  const [record, preamble] = [join(out, RECORD_FILE), buildPreamble(start.header)];
  const { fd, spillFd } = createFiles(record, preamble);
  try {
    const salvage = new Salvage(new McapFile(fd, spillFd, preamble), channelsOf(start, TOPICS));
    await salvage.copy(file);
    await confirmCount(record, salvage.messages);
    return { record, messages: salvage.messages, problem: salvage.problem };
  } catch (error) {
    rmSync(record);
    throw new InputError(
      `${file} could not be repaired into ${out}: ${messageOf(error)}. Check that its disk has room.`,
    );
  } finally {
    for (const descriptor of [fd, spillFd]) closeSync(descriptor);
  }
}
