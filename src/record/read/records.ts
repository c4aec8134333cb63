import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { RECORD_PREFIX_BYTES } from "../format/layout.ts";
import { MCAP_MAGIC, McapStreamReader, Opcode, type TypedMcapRecord } from "../format/mcap.ts";

/** The most that one record may take, compressed or not. A damaged length must not take the memory. */
export const MAX_RECORD_BYTES = 64 << 20;
export const TOO_LARGE = `it claims to be too large for the limit of ${MAX_RECORD_BYTES >> 20} MiB`;
const BLOCK_BYTES = 1 << 20;
const MAGIC = Buffer.from(MCAP_MAGIC);

/** A file, read forwards through one buffer. */
class Cursor {
  offset = 0;
  private buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  private unread = this.buffer.subarray(0, 0);

  constructor(private readonly handle: FileHandle) {}

  /** Valid until the next call. */
  async peek(length: number): Promise<Buffer> {
    if (this.unread.length < length) {
      if (length > this.buffer.length) this.buffer = Buffer.allocUnsafe(length);
      const { bytesRead } = await this.handle.read(this.buffer, 0, this.buffer.length, this.offset);
      if (bytesRead < length) throw new Error(`it is cut short at byte ${this.offset + bytesRead}`);
      this.unread = this.buffer.subarray(0, bytesRead);
    }
    return this.unread.subarray(0, length);
  }

  async take(length: number): Promise<Buffer> {
    const bytes = await this.peek(length);
    this.unread = this.unread.subarray(length);
    this.offset += length;
    return bytes;
  }

  async takeMagic(): Promise<void> {
    const { offset } = this;
    if (!MAGIC.equals(await this.take(MAGIC.length)))
      throw new Error(`it has no MCAP magic at byte ${offset}`);
  }

  async takeRecord(): Promise<Buffer> {
    const length = RECORD_PREFIX_BYTES + Number((await this.peek(RECORD_PREFIX_BYTES)).readBigUInt64LE(1));
    if (length > MAX_RECORD_BYTES)
      throw new Error(`it is damaged at byte ${this.offset}, where ${TOO_LARGE}`);
    return this.take(length);
  }
}

/** The data section ends in its checksum, and so does the summary section. Returns the running one. */
function checkSection(record: Buffer, checksum: number): number {
  const [opcode] = record;
  if (opcode !== Opcode.DATA_END && opcode !== Opcode.FOOTER) return crc32(record, checksum);
  const actual = opcode === Opcode.FOOTER ? crc32(record.subarray(0, -4), checksum) : checksum;
  if (actual !== record.readUInt32LE(record.length - 4)) throw new Error("it does not match its checksum");
  return 0;
}

/** Each top-level record, valid until the next. Throws where the file stops making sense. */
export async function* readRecords(file: string): AsyncGenerator<Buffer> {
  const handle = await open(file);
  try {
    const cursor = new Cursor(handle);
    await cursor.takeMagic();
    let checksum = crc32(MAGIC);
    for (let record = await cursor.takeRecord(); ; record = await cursor.takeRecord()) {
      checksum = checkSection(record, checksum);
      if (record[0] === Opcode.FOOTER) break;
      yield record;
    }
    await cursor.takeMagic();
  } finally {
    await handle.close();
  }
}

/** A chunk comes back still compressed. */
export function parseRecord(record: Buffer): TypedMcapRecord | undefined {
  const parser = new McapStreamReader({ noMagicPrefix: true, includeChunks: true });
  parser.append(record);
  return parser.nextRecord();
}
