import { readSync, writeFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { compress } from "@foxglove/wasm-zstd";
import { TOPICS } from "../../../actors/packets.ts";
import { HEADER_METADATA, SEAL_METADATA } from "../format/layout.ts";
import { MCAP_MAGIC, McapRecordBuilder, Opcode, type SummaryOffset } from "../format/mcap.ts";
import { ChunkBuffer } from "./chunk-buffer.ts";
import type { Preamble } from "./preamble.ts";

/** Small enough that compressing one takes about a tick. */
const MAX_CHUNK_BYTES = 256 << 10;
const ZSTD_LEVEL = 1;
const COPY_BLOCK_BYTES = 64 << 10;

/** Carries on a file whose preamble is written. Unlike the library's writer, it keeps nothing per chunk. */
export class McapFile {
  private readonly chunk = new ChunkBuffer(TOPICS.length);
  private readonly builder = new McapRecordBuilder();
  private readonly messageCounts = TOPICS.map(() => 0);
  private chunkCount = 0;
  private startNs = Infinity;
  private endNs = 0;
  private position = 0;
  /** Of the section being written. */
  private checksum = 0;

  /** Chunk indexes wait in the file `spillFd` until the summary section is written. */
  constructor(
    private readonly fd: number,
    private readonly spillFd: number,
    private readonly preamble: Preamble,
  ) {
    for (const part of Object.values(preamble)) this.count(part);
  }

  add(channel: number, timeMs: number, payload: Uint8Array): void {
    const timeNs = timeMs > 0 ? Math.round(timeMs * 1e6) : 0;
    this.chunk.add(channel, ++this.messageCounts[channel], timeNs, payload);
    if (this.chunk.byteLength >= MAX_CHUNK_BYTES) this.flush();
  }

  flush(): void {
    const { chunk } = this;
    if (chunk.byteLength === 0) return;
    const records = compress(chunk.records, ZSTD_LEVEL);
    const shared = {
      messageStartTime: BigInt(chunk.startNs),
      messageEndTime: BigInt(chunk.endNs),
      uncompressedSize: BigInt(chunk.byteLength),
      compression: "zstd",
    };
    const chunkStartOffset = this.offset;
    const chunkLength = this.builder.writeChunk({
      ...shared,
      uncompressedCrc: crc32(chunk.records),
      records,
    });
    this.appendBuilt();
    const messageIndexOffsets = this.appendMessageIndexes();
    this.builder.writeChunkIndex({
      ...shared,
      chunkStartOffset,
      chunkLength,
      messageIndexOffsets,
      messageIndexLength: this.offset - chunkStartOffset - chunkLength,
      compressedSize: BigInt(records.length),
    });
    writeFileSync(this.spillFd, this.takeBuilt());
    this.chunkCount++;
    this.startNs = Math.min(this.startNs, chunk.startNs);
    this.endNs = Math.max(this.endNs, chunk.endNs);
    chunk.clear();
  }

  /** Writes the seal, the summary section and the footer. */
  finish(seal: Map<string, string>): void {
    this.flush();
    const sealOffset = this.offset;
    const sealLength = this.builder.writeMetadata({ name: SEAL_METADATA, metadata: seal });
    this.appendBuilt();
    this.builder.writeDataEnd({ dataSectionCrc: this.checksum });
    this.appendBuilt();

    this.checksum = 0;
    const summaryStart = this.offset;
    const groups = [
      this.group(Opcode.SCHEMA, () => this.append(this.preamble.schemas)),
      this.group(Opcode.CHANNEL, () => this.append(this.preamble.channels)),
      this.group(Opcode.STATISTICS, () => this.appendStatistics()),
      this.group(Opcode.METADATA_INDEX, () => this.appendMetadataIndexes(sealOffset, sealLength)),
      this.group(Opcode.CHUNK_INDEX, () => this.appendChunkIndexes()),
    ];
    const summaryOffsetStart = this.offset;
    for (const group of groups) if (group.groupLength > 0n) this.builder.writeSummaryOffset(group);
    this.appendFooter(summaryStart, summaryOffsetStart);
  }

  private appendMessageIndexes(): Map<number, bigint> {
    const offsets = new Map<number, bigint>();
    for (const [channel, record] of this.chunk.indexRecords()) {
      offsets.set(channel, this.offset);
      this.append(record);
    }
    return offsets;
  }

  private group(groupOpcode: Opcode, append: () => void): SummaryOffset {
    const groupStart = this.offset;
    append();
    return { groupOpcode, groupStart, groupLength: this.offset - groupStart };
  }

  private appendStatistics(): void {
    this.builder.writeStatistics({
      messageCount: BigInt(this.messageCounts.reduce((sum, count) => sum + count)),
      schemaCount: TOPICS.length,
      channelCount: TOPICS.length,
      attachmentCount: 0,
      metadataCount: 2,
      chunkCount: this.chunkCount,
      messageStartTime: BigInt(Math.min(this.startNs, this.endNs)),
      messageEndTime: BigInt(this.endNs),
      channelMessageCounts: new Map(this.messageCounts.map((count, channel) => [channel, BigInt(count)])),
    });
    this.appendBuilt();
  }

  private appendMetadataIndexes(sealOffset: bigint, sealLength: bigint): void {
    const { opening, schemas, channels, header } = this.preamble;
    const offset = BigInt(opening.length + schemas.length + channels.length);
    this.builder.writeMetadataIndex({ name: HEADER_METADATA, offset, length: BigInt(header.length) });
    this.builder.writeMetadataIndex({ name: SEAL_METADATA, offset: sealOffset, length: sealLength });
    this.appendBuilt();
  }

  private appendChunkIndexes(): void {
    const block = new Uint8Array(COPY_BLOCK_BYTES);
    for (let at = 0, length = block.length; length > 0; at += length) {
      length = readSync(this.spillFd, block, 0, block.length, at);
      this.append(block.subarray(0, length));
    }
  }

  /** The footer's checksum is its last field, and covers those before it. */
  private appendFooter(summaryStart: bigint, summaryOffsetStart: bigint): void {
    this.builder.writeFooter({ summaryStart, summaryOffsetStart, summaryCrc: 0 });
    this.append(this.takeBuilt().subarray(0, -4));
    const ending = Buffer.from([0, 0, 0, 0, ...MCAP_MAGIC]);
    ending.writeUInt32LE(this.checksum);
    this.append(ending);
  }

  private get offset(): bigint {
    return BigInt(this.position);
  }

  /** Valid until the builder is next written to. */
  private takeBuilt(): Uint8Array {
    const built = this.builder.buffer;
    this.builder.reset();
    return built;
  }

  private appendBuilt(): void {
    this.append(this.takeBuilt());
  }

  private append(bytes: Uint8Array): void {
    writeFileSync(this.fd, bytes);
    this.count(bytes);
  }

  private count(bytes: Uint8Array): void {
    this.position += bytes.length;
    this.checksum = crc32(bytes, this.checksum);
  }
}
