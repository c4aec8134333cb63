import { stat } from "node:fs/promises";
import { join } from "node:path";
import { isLoaded } from "@foxglove/wasm-zstd";
import { TOPICS, type Topic } from "../../actors/packets.ts";
import { type Message, RECORD_FILE, type RecordHeader } from "./format/layout.ts";
import { type Chunk, MCAP_MAGIC, type Metadata, Opcode } from "./format/mcap.ts";
import { chunksWithout } from "./read/chunk-table.ts";
import { decodeChunk } from "./read/decode-chunk.ts";
import { damagedChunk, NO_SUMMARY, sealOf, unreadableEnd } from "./read/problems.ts";
import { channelsOf, type RecordStart, readPreamble } from "./read/read-preamble.ts";
import { parseRecord, readRecords } from "./read/records.ts";

export type { Message };

/** `complete`, `problem` and `summary` are known once `messages` has been read to its end. */
export interface RunRecord {
  readonly header: RecordHeader;
  /** Batches, in publication order. Damage does not throw: every whole chunk is still given. */
  messages(topics?: readonly Topic[]): AsyncIterable<readonly Message[]>;
  readonly complete: boolean;
  /** Why the record is incomplete, as a sentence. */
  readonly problem: string | null;
  readonly summary: object | null;
}

/** A record, or a part of one. */
export type RecordPackets = Pick<RunRecord, "header" | "messages">;

class FileRecord implements RunRecord {
  readonly header: RecordHeader;
  complete = false;
  problem: string | null = null;
  summary: object | null = null;

  constructor(
    private readonly file: string,
    private readonly start: RecordStart,
  ) {
    this.header = start.header;
  }

  async *messages(topics: readonly Topic[] = TOPICS): AsyncGenerator<readonly Message[]> {
    const wanted = channelsOf(this.start, topics);
    this.problem = null;
    try {
      // These are not unpacked. The file's checksum covers their bytes, so damage in them is still found.
      const passed = topics.includes("state") ? null : chunksWithout(this.file, [...wanted.keys()]);
      let offset = MCAP_MAGIC.length;
      for await (const record of readRecords(this.file)) {
        if (record[0] === Opcode.METADATA) this.readSeal(parseRecord(record) as Metadata);
        if (record[0] === Opcode.CHUNK && !passed?.has(offset)) yield* this.readChunk(record, wanted);
        offset += record.length;
      }
    } catch (error) {
      this.problem ??= unreadableEnd(error);
    }
    if (this.summary === null) this.problem ??= NO_SUMMARY;
    this.complete = this.problem === null;
  }

  private *readChunk(record: Buffer, wanted: ReadonlyMap<number, Topic>): Generator<Message[]> {
    try {
      yield* decodeChunk(parseRecord(record) as Chunk, wanted);
    } catch (error) {
      this.problem ??= damagedChunk(error);
    }
  }

  private readSeal(metadata: Metadata): void {
    const seal = sealOf(metadata);
    if (!seal) return;
    this.summary = seal.summary;
    this.problem ??= seal.problem;
  }
}

/** Once this has returned, the record's chunks can be decoded. */
export async function locateRecord(run: string): Promise<{ file: string; start: RecordStart }> {
  const found = await stat(run).catch(() => null);
  const file = found?.isDirectory() ? join(run, RECORD_FILE) : run;
  const start = await readPreamble(file);
  await isLoaded;
  return { file, start };
}

/** `run` is a run's folder, or the record in it. */
export async function openRecord(run: string): Promise<RunRecord> {
  const { file, start } = await locateRecord(run);
  return new FileRecord(file, start);
}
