import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { skillToRun } from "../../../actors/episodes/cards.ts";
import { TOPICS, type Topic, type Topics } from "../../../actors/packets.ts";
import type { Message, RecordHeader } from "../../record/format/layout.ts";
import { type ChunkPlace, ChunkTable } from "../../record/read/chunk-table.ts";
import { decodeChunk } from "../../record/read/decode-chunk.ts";
import { damagedChunk } from "../../record/read/problems.ts";
import { channelsOf, type RecordStart } from "../../record/read/read-preamble.ts";

/** The most of a record that one request decodes: about 35 s of seven joints at 1 kHz. */
const SHORT_BYTES = 20 << 20;
/** Room for a short stretch, and for a moment outside it. */
const CACHE_BYTES = 24 << 20;

export function isShort(places: readonly ChunkPlace[]): boolean {
  return places.reduce((bytes, { unpackedBytes }) => bytes + unpackedBytes, 0) <= SHORT_BYTES;
}

export function packetsOn<Name extends Topic>(messages: readonly Message[], name: Name): Topics[Name][] {
  return messages.filter(({ topic }) => topic === name).map(({ packet }) => packet as Topics[Name]);
}

/** An open record, read a chunk at a time. A damaged chunk has no messages. */
export class ChunkStore {
  readonly header: RecordHeader;
  readonly cell: Cell;
  readonly skill: Skill;
  readonly table: ChunkTable;
  damage: string | null = null;
  /** The least lately used comes first. */
  private readonly cache = new Map<ChunkPlace, readonly Message[]>();
  private cachedBytes = 0;

  constructor(
    file: string,
    private readonly start: RecordStart,
  ) {
    this.header = start.header;
    this.cell = start.header.cell;
    this.skill = skillToRun(this.cell, start.header.skill, start.header.episodes);
    this.table = new ChunkTable(file);
  }

  /** Tells from the index alone whether a chunk may have a message on one of the topics. */
  holding(topics: readonly Topic[]): (place: ChunkPlace) => boolean {
    const wanted = [...channelsOf(this.start, topics).keys()].reduce((bits, id) => bits | (1 << id), 0);
    return (place) => this.table.mayHold(place, wanted);
  }

  /** All of the chunk's messages, which are kept for a while. */
  load(place: ChunkPlace): readonly Message[] {
    const messages = this.cache.get(place) ?? this.decode(place, TOPICS);
    if (!this.cache.delete(place)) this.cachedBytes += place.unpackedBytes;
    this.cache.set(place, messages);
    for (const oldest of this.cache.keys()) {
      if (this.cachedBytes <= CACHE_BYTES) break;
      this.cache.delete(oldest);
      this.cachedBytes -= oldest.unpackedBytes;
    }
    return messages;
  }

  /** At least its messages on these topics. It pushes nothing out of the cache. */
  skim(place: ChunkPlace, topics: readonly Topic[]): readonly Message[] {
    return this.cache.get(place) ?? this.decode(place, topics);
  }

  close(): void {
    this.cache.clear();
    this.table.close();
  }

  private decode(place: ChunkPlace, topics: readonly Topic[]): Message[] {
    try {
      return ([] as Message[]).concat(...decodeChunk(this.table.read(place), channelsOf(this.start, topics)));
    } catch (error) {
      this.damage ??= damagedChunk(error);
      return [];
    }
  }
}
