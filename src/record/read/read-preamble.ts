import type { Topic } from "../../../actors/packets.ts";
import { damageOf, InputError } from "../../errors.ts";
import { FORMAT_VERSION, HEADER_METADATA, type RecordHeader } from "../format/layout.ts";
import { Opcode } from "../format/mcap.ts";
import { parseRecord, readRecords } from "./records.ts";

export interface RecordStart {
  readonly header: RecordHeader;
  /** Channel ids by topic. */
  readonly channels: ReadonlyMap<string, number>;
}

/** Those of the topics that the record has, by channel id. */
export function channelsOf({ channels }: RecordStart, topics: readonly Topic[]): Map<number, Topic> {
  return new Map(
    topics.flatMap((topic) => (channels.has(topic) ? [[channels.get(topic) as number, topic]] : [])),
  );
}

function parseHeader(file: string, fields: Map<string, string>): RecordHeader {
  const version = Number(fields.get("version"));
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${file} has record format ${version}, and this Reins reads format ${FORMAT_VERSION}. Upgrade Reins.`,
    );
  }
  const cell = { ...JSON.parse(fields.get("cell") ?? ""), folder: "" };
  return { ...JSON.parse(fields.get("run") ?? ""), cell };
}

async function findStart(file: string): Promise<RecordStart> {
  const channels = new Map<string, number>();
  for await (const bytes of readRecords(file)) {
    if (bytes[0] === Opcode.CHUNK) break;
    const record = parseRecord(bytes);
    if (record?.type === "Channel") channels.set(record.topic, record.id);
    if (record?.type === "Metadata" && record.name === HEADER_METADATA) {
      return { header: parseHeader(file, record.metadata), channels };
    }
  }
  throw new Error("it has no Reins header");
}

export async function readPreamble(file: string): Promise<RecordStart> {
  try {
    return await findStart(file);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    const cause =
      code === "ENOENT" ? "does not exist" : `cannot be read as a Reins record: ${damageOf(error)}`;
    throw new InputError(`${file} ${cause}. Give the folder that a run wrote, as named by --out.`);
  }
}
