import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { RECORD_PREFIX_BYTES, SEAL_METADATA } from "../format/layout.ts";
import { type Chunk, MCAP_MAGIC, type Metadata, Opcode } from "../format/mcap.ts";
import { NO_SUMMARY, type Seal, sealOf, unreadableEnd } from "./problems.ts";
import { MAX_RECORD_BYTES, parseRecord, TOO_LARGE } from "./records.ts";

/** Where a chunk is, and what can be known of it without decompressing it. */
export interface ChunkPlace {
  readonly index: number;
  readonly offset: number;
  readonly length: number;
  readonly unpackedBytes: number;
  startMs: number;
  endMs: number;
  /** A bit for each channel that has a message in it. */
  channels: number;
}

/** A footer's two offsets and its checksum, and then the magic. */
const TAIL_BYTES = RECORD_PREFIX_BYTES + 20 + MCAP_MAGIC.length;
/** A chunk begins with two times and its size, and a message index with its channel. */
const HEAD_BYTES = RECORD_PREFIX_BYTES + 24;
const CHANNEL_OFFSET_BYTES = 10;

/** Without a BigInt: an hour has some ten thousand chunks, each with several of these. */
const uint64 = (bytes: Buffer, at: number): number =>
  bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;

/** A record's chunks by time, from its index or, while it has none, from a walk over the records' first bytes. */
export class ChunkTable {
  readonly places: ChunkPlace[] = [];
  seal: Seal | null = null;
  /** Why the file does not end as a sealed one does. */
  endProblem: string | null = null;
  modifiedAtMs = 0;
  /** Whether the places come from an index that matches its checksum. */
  isIndexed = false;
  private readonly fd: number;
  private size = 0;
  private walkedTo = MCAP_MAGIC.length;
  private isWhole = false;

  constructor(file: string) {
    this.fd = openSync(file, "r");
    this.refresh();
  }

  get endMs(): number {
    return this.places.at(-1)?.endMs ?? 0;
  }

  /** Takes in what has been written since. */
  refresh(): void {
    if (this.isWhole) return;
    ({ size: this.size, mtimeMs: this.modifiedAtMs } = fstatSync(this.fd));
    try {
      const index = this.places.length === 0 ? this.summarySection() : null;
      if (index) this.readIndex(index);
      else this.walk();
      this.isWhole = true;
      this.endProblem = this.seal?.summary ? null : NO_SUMMARY;
    } catch (error) {
      this.endProblem = unreadableEnd(error);
    }
  }

  /** The last chunk that starts at or before the time, or else the first. */
  indexAt(timeMs: number): number {
    let [low, high] = [0, this.places.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.places[middle].startMs <= timeMs) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** A tick can lie across two chunks, so these begin with the one that has the tick before `fromMs`. */
  between(fromMs: number, toMs: number): ChunkPlace[] {
    return this.places.slice(Math.max(0, this.indexAt(fromMs) - 1), this.indexAt(toMs) + 1);
  }

  mayHold({ index, channels }: ChunkPlace, wanted: number): boolean {
    // MCAP lets a tool that rewrites a file leave out the message indexes.
    if (channels === 0) return true;
    // The last chunk's message indexes may not have reached the file.
    return (channels & wanted) !== 0 || (!this.isWhole && index === this.places.length - 1);
  }

  /** Still compressed. Throws if it is damaged. */
  read({ offset, length }: ChunkPlace): Chunk {
    const record = parseRecord(this.bytes(offset, length));
    if (record?.type !== "Chunk") throw new Error(`it does not begin at byte ${offset}`);
    return record;
  }

  close(): void {
    closeSync(this.fd);
  }

  private bytes(offset: number, length: number): Buffer {
    if (length > MAX_RECORD_BYTES) throw new Error(TOO_LARGE);
    const bytes = Buffer.allocUnsafe(length);
    const count = readSync(this.fd, bytes, 0, length, offset);
    if (count < length) throw new Error(`it is cut short at byte ${offset + count}`);
    return bytes;
  }

  /** Null unless the file ends in one that matches its checksum. */
  private summarySection(): Buffer | null {
    const tail = this.bytes(this.size - TAIL_BYTES, TAIL_BYTES);
    const start = uint64(tail, RECORD_PREFIX_BYTES);
    const length = this.size - start - MCAP_MAGIC.length;
    if (tail[0] !== Opcode.FOOTER || length < TAIL_BYTES || length > MAX_RECORD_BYTES) return null;
    const section = this.bytes(start, length);
    return crc32(section.subarray(0, -4)) === section.readUInt32LE(length - 4) ? section : null;
  }

  private readIndex(section: Buffer): void {
    let seal: Buffer | null = null;
    for (let at = 0, end = 0; at < section.length; at = end) {
      end = at + RECORD_PREFIX_BYTES + uint64(section, at + 1);
      if (section[at] === Opcode.CHUNK_INDEX) this.addIndexed(section, at + RECORD_PREFIX_BYTES);
      const record = section[at] === Opcode.METADATA_INDEX && parseRecord(section.subarray(at, end));
      if (record && record.type === "MetadataIndex" && record.name === SEAL_METADATA)
        seal = this.bytes(Number(record.offset), Number(record.length));
    }
    // Even if the seal turns out to be damaged, there is nothing left to walk.
    this.isWhole = this.isIndexed = true;
    if (seal) this.seal = sealOf(parseRecord(seal) as Metadata);
  }

  /** Two times, the offset and the length, each channel's offset, a length, the compression, and two sizes. */
  private addIndexed(section: Buffer, at: number): void {
    const end = at + uint64(section, at - 8);
    const place = this.add(section, at, uint64(section, at + 16), uint64(section, at + 24), end - 8);
    const offsetsEnd = at + 36 + section.readUInt32LE(at + 32);
    for (let entry = at + 36; entry < offsetsEnd; entry += CHANNEL_OFFSET_BYTES)
      place.channels |= 1 << section.readUInt16LE(entry);
  }

  private add(bytes: Buffer, timesAt: number, offset: number, length: number, sizeAt: number): ChunkPlace {
    const [startMs, endMs] = [uint64(bytes, timesAt) / 1e6, uint64(bytes, timesAt + 8) / 1e6];
    const before = this.places.at(-1);
    // No checksum covers a chunk's own times, and one damaged time must not spoil every search.
    if (before && before.endMs > endMs) {
      before.startMs = Math.min(before.startMs, startMs);
      before.endMs = startMs;
    }
    const unpackedBytes = uint64(bytes, sizeAt);
    const place = { index: this.places.length, offset, length, unpackedBytes, startMs, endMs, channels: 0 };
    this.places.push(place);
    return place;
  }

  /** Goes on from where it stopped. Throws where the file stops making sense. */
  private walk(): void {
    for (;;) {
      const offset = this.walkedTo;
      const head = this.bytes(
        offset,
        Math.max(RECORD_PREFIX_BYTES, Math.min(HEAD_BYTES, this.size - offset)),
      );
      const length = RECORD_PREFIX_BYTES + uint64(head, 1);
      if (head[0] === 0 || length > MAX_RECORD_BYTES) throw new Error(`it is damaged at byte ${offset}`);
      if (offset + length > this.size) throw new Error(`it is cut short at byte ${this.size}`);
      if (head[0] === Opcode.FOOTER) return;
      this.note(head, offset, length);
      this.walkedTo += length;
    }
  }

  private note(head: Buffer, offset: number, length: number): void {
    const last = this.places.at(-1);
    if (head[0] === Opcode.CHUNK)
      this.add(head, RECORD_PREFIX_BYTES, offset, length, RECORD_PREFIX_BYTES + 16);
    if (head[0] === Opcode.MESSAGE_INDEX && last)
      last.channels |= 1 << head.readUInt16LE(RECORD_PREFIX_BYTES);
    if (head[0] === Opcode.METADATA) this.seal = sealOf(parseRecord(this.bytes(offset, length)) as Metadata);
  }
}

/** The offsets of the chunks that, by the file's index, hold none of these channels. */
export function chunksWithout(file: string, channels: readonly number[]): Set<number> {
  const table = new ChunkTable(file);
  table.close();
  const wanted = channels.reduce((bits, channel) => bits | (1 << channel), 0);
  const others = table.isIndexed ? table.places.filter((place) => !table.mayHold(place, wanted)) : [];
  return new Set(others.map(({ offset }) => offset));
}
