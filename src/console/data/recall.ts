import type { Pose } from "../../../actors/geometry/model.ts";
import type { InputPacket, Topic, TransitionPacket } from "../../../actors/packets.ts";
import type { ChartName } from "../../../machines/routing.ts";
import type { Message } from "../../record/format/layout.ts";
import type { ChunkPlace } from "../../record/read/chunk-table.ts";
import type { ChunkStore } from "./chunk-store.ts";

/** How far back from a moment to open chunks that nothing has read yet, counting those that may have an answer. */
const MOST_SEARCHED = 24;

export interface Seen {
  readonly pose: Pose;
  readonly atMs: number;
}

function subjectOf({ topic, packet }: Message): string | null {
  if (topic === "transition") return packet.machine;
  const sighting = topic === "input" && packet.input.type === "sighting" ? packet.input.sighting : null;
  return sighting?.pose ? `part ${sighting.part}` : null;
}

/** Finds the last word on a chart or a part. It keeps which chunks speak of each, and not what they say. */
export class Recall {
  readonly topics: readonly Topic[];
  /** By chunk. Chunks with the same subjects share a set. */
  private readonly subjects = new Map<ChunkPlace, ReadonlySet<string | null>>();
  private readonly sets = new Map<string, ReadonlySet<string | null>>();
  /** The last answer on each subject, which scrubbing asks for again and again. */
  private readonly lately = new Map<string, { place: ChunkPlace; messages: readonly Message[] }>();

  constructor(private readonly store: ChunkStore) {
    this.topics = Object.keys(store.cell.world.parts).length > 0 ? ["transition", "input"] : ["transition"];
  }

  note(place: ChunkPlace, messages: readonly Message[]): void {
    const subjects = new Set(messages.map(subjectOf));
    const key = JSON.stringify([...subjects].sort());
    if (!this.sets.has(key)) this.sets.set(key, subjects);
    this.subjects.set(place, this.sets.get(key) ?? subjects);
  }

  /** Null if it has made none by then, and undefined if that is not yet known. */
  transition(chart: ChartName, t: number): TransitionPacket | null | undefined {
    return this.last(chart, "transition", t) as TransitionPacket | null | undefined;
  }

  sighting(part: string, t: number): Seen | null {
    const input = (this.last(`part ${part}`, "input", t) as InputPacket | null | undefined)?.input;
    return input?.type === "sighting" ? (input.sighting as Seen) : null;
  }

  private last(subject: string, topic: Topic, t: number): Message["packet"] | null | undefined {
    const { table } = this.store;
    const mayHold = this.store.holding([topic]);
    for (let index = table.indexAt(t), searched = 0; table.places[index]; index--) {
      const place = table.places[index];
      if (!mayHold(place)) continue;
      searched++;
      if (!this.subjects.has(place)) {
        if (searched > MOST_SEARCHED) return undefined;
        this.note(place, this.store.skim(place, this.topics));
      }
      if (!this.subjects.get(place)?.has(subject)) continue;
      const found = this.messagesOn(subject, topic, place).findLast(({ packet }) => packet.t <= t);
      if (found) return found.packet;
    }
    return null;
  }

  private messagesOn(subject: string, topic: Topic, place: ChunkPlace): readonly Message[] {
    const kept = this.lately.get(subject);
    if (kept?.place === place) return kept.messages;
    const messages = this.store.skim(place, [topic]).filter((message) => subjectOf(message) === subject);
    this.lately.set(subject, { place, messages });
    return messages;
  }
}
