import { crc32 } from "node:zlib";
import { compress, decompress } from "@foxglove/wasm-zstd";
import { RECORD_PREFIX_BYTES } from "../../src/record/format/layout.ts";
import { type Chunk, MCAP_MAGIC, McapRecordBuilder } from "../../src/record/format/mcap.ts";

// Takes records apart and puts them together with good checksums, so that damage reaches the inner readers.

export function splitRecords(bytes: Buffer): Buffer[] {
  const records: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += records[records.length - 1].length)
    records.push(bytes.subarray(at, at + RECORD_PREFIX_BYTES + bytes.readUInt32LE(at + 1)));
  return records;
}

export function built(write: (builder: McapRecordBuilder) => void): Buffer {
  const builder = new McapRecordBuilder();
  write(builder);
  return Buffer.from(builder.buffer);
}

export function contentOf(chunk: Chunk): Buffer {
  return decompress(chunk.records, Number(chunk.uncompressedSize));
}

export function chunkWith(chunk: Chunk, content: Buffer): Buffer {
  const sizes = { uncompressedSize: BigInt(content.length), uncompressedCrc: crc32(content) };
  return built((builder) => builder.writeChunk({ ...chunk, ...sizes, records: compress(content, 1) }));
}

/** `data` lacks the record that ends it, and `index` lacks the footer. */
export function fileOf(data: readonly Buffer[], index: Buffer = Buffer.alloc(0)): Buffer {
  const body = Buffer.concat([Buffer.from(MCAP_MAGIC), ...data]);
  const dataEnd = built((builder) => builder.writeDataEnd({ dataSectionCrc: crc32(body) }));
  const summaryStart = index.length > 0 ? BigInt(body.length + dataEnd.length) : 0n;
  const footer = built((builder) =>
    builder.writeFooter({ summaryStart, summaryOffsetStart: 0n, summaryCrc: 0 }),
  );
  footer.writeUInt32LE(crc32(footer.subarray(0, -4), crc32(index)), footer.length - 4);
  return Buffer.concat([body, dataEnd, index, footer, Buffer.from(MCAP_MAGIC)]);
}
