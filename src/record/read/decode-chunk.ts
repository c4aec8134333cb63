import { crc32 } from "node:zlib";
import { decompress } from "@foxglove/wasm-zstd";
import type { Topic } from "../../../actors/packets.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { eventFromJson } from "../format/event-codec.ts";
import { MESSAGE_PREFIX_BYTES, type Message, RECORD_PREFIX_BYTES } from "../format/layout.ts";
import { type Chunk, Opcode } from "../format/mcap.ts";
import { ProtobufReader } from "../format/protobuf.ts";
import { readCommand, readContact, readState } from "../format/tick-codec.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "./records.ts";

/** A larger batch outlives the young heap, and piles up in the old one. */
const BATCH_MESSAGES = 32;

export function unpack(chunk: Chunk): Buffer {
  if (chunk.uncompressedSize > MAX_RECORD_BYTES) throw new Error(TOO_LARGE);
  const records = decompress(chunk.records, Number(chunk.uncompressedSize));
  if (crc32(records) !== chunk.uncompressedCrc) throw new Error("it does not match its checksum");
  return records;
}

function isFinding({ code, message, value, bound }: Finding): boolean {
  const hasWords = typeof code === "string" && typeof message === "string";
  return hasWords && typeof (value ?? 0) === "number" && typeof (bound ?? 0) === "number";
}

/** Protobuf and JSON leave any field free to be missing. These are the ones that every reader counts on. */
function isWhole({ topic, packet }: Message): boolean {
  if (topic === "state" && !packet.q) return false;
  if (topic === "command" && !packet.sent) return false;
  if (topic === "reason" && !isFinding(packet)) return false;
  return Number.isFinite(packet.t) && Number.isFinite(packet.cycle);
}

/** The chunk's messages on the `wanted` channels, in batches. Throws if it is damaged. */
export function* decodeChunk(chunk: Chunk, wanted: ReadonlyMap<number, Topic>): Generator<Message[]> {
  const records = unpack(chunk);
  const protobuf = new ProtobufReader(records);
  const messages: Message[] = [];
  for (let at = 0, end = 0; at < records.length; at = end) {
    end = at + RECORD_PREFIX_BYTES + records.readUInt32LE(at + 1);
    const topic =
      records[at] === Opcode.MESSAGE && wanted.get(records.readUInt16LE(at + RECORD_PREFIX_BYTES));
    if (!topic) continue;
    const start = at + MESSAGE_PREFIX_BYTES;
    protobuf.moveTo(start, end);
    if (topic === "state") messages.push({ topic, packet: readState(protobuf) });
    else if (topic === "command") messages.push({ topic, packet: readCommand(protobuf) });
    else if (topic === "contact") messages.push({ topic, packet: readContact(protobuf) });
    else messages.push({ topic, packet: eventFromJson(records.toString("utf8", start, end)) } as Message);
    if (!isWhole(messages[messages.length - 1])) throw new Error(`a ${topic} packet lacks a field`);
    if (messages.length === BATCH_MESSAGES) yield messages.splice(0);
  }
  if (messages.length > 0) yield messages;
}
