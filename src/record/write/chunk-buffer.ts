import { MESSAGE_PREFIX_BYTES, RECORD_PREFIX_BYTES } from "../format/layout.ts";
import { Opcode } from "../format/mcap.ts";

const INDEX_PREFIX_BYTES = RECORD_PREFIX_BYTES + 6;
const INDEX_ENTRY_BYTES = 16;

/** Bytes that are appended to, and reused from chunk to chunk. */
class GrowingBytes {
  bytes = new Uint8Array(4096);
  view = new DataView(this.bytes.buffer);
  length = 0;

  get content(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  /** Returns where the new bytes start. */
  extend(count: number): number {
    const start = this.length;
    this.length += count;
    if (this.length > this.bytes.length) {
      const grown = new Uint8Array(this.length * 2);
      grown.set(this.bytes);
      this.bytes = grown;
      this.view = new DataView(grown.buffer);
    }
    return start;
  }

  setUint64(at: number, value: number): void {
    this.view.setUint32(at, value, true);
    this.view.setUint32(at + 4, value / 2 ** 32, true);
  }

  /** Messages and message indexes both begin with their channel. */
  setPrefix(at: number, opcode: Opcode, recordBytes: number, channel: number): void {
    this.view.setUint8(at, opcode);
    this.setUint64(at + 1, recordBytes - RECORD_PREFIX_BYTES);
    this.view.setUint16(at + RECORD_PREFIX_BYTES, channel, true);
  }
}

/** One chunk's messages and their indexes. The library's builder makes several BigInts for each message. */
export class ChunkBuffer {
  startNs = Infinity;
  endNs = 0;
  private readonly messages = new GrowingBytes();
  private readonly indexes: GrowingBytes[];

  constructor(channelCount: number) {
    this.indexes = Array.from({ length: channelCount }, () => new GrowingBytes());
  }

  get byteLength(): number {
    return this.messages.length;
  }

  get records(): Uint8Array {
    return this.messages.content;
  }

  add(channel: number, sequence: number, timeNs: number, payload: Uint8Array): void {
    const { messages } = this;
    const recordBytes = MESSAGE_PREFIX_BYTES + payload.length;
    const at = messages.extend(recordBytes);
    messages.setPrefix(at, Opcode.MESSAGE, recordBytes, channel);
    messages.view.setUint32(at + RECORD_PREFIX_BYTES + 2, sequence, true);
    messages.setUint64(at + RECORD_PREFIX_BYTES + 6, timeNs);
    messages.setUint64(at + RECORD_PREFIX_BYTES + 14, timeNs);
    messages.bytes.set(payload, at + MESSAGE_PREFIX_BYTES);

    const index = this.indexes[channel];
    if (index.length === 0) index.extend(INDEX_PREFIX_BYTES);
    const entry = index.extend(INDEX_ENTRY_BYTES);
    index.setUint64(entry, timeNs);
    index.setUint64(entry + 8, at);

    this.startNs = Math.min(this.startNs, timeNs);
    this.endNs = Math.max(this.endNs, timeNs);
  }

  /** The message index record of each channel that has a message here. */
  *indexRecords(): Generator<[channel: number, record: Uint8Array]> {
    for (const [channel, index] of this.indexes.entries()) {
      if (index.length === 0) continue;
      index.setPrefix(0, Opcode.MESSAGE_INDEX, index.length, channel);
      index.view.setUint32(RECORD_PREFIX_BYTES + 2, index.length - INDEX_PREFIX_BYTES, true);
      yield [channel, index.content];
    }
  }

  clear(): void {
    this.startNs = Infinity;
    this.endNs = 0;
    this.messages.length = 0;
    for (const index of this.indexes) index.length = 0;
  }
}
