import { TOPICS, type Topic } from "../../actors/packets.ts";
import { InputError } from "../errors.ts";
import { openRecord } from "../on-demand.ts";
import { eventToJson } from "./format/event-codec.ts";
import type { Message } from "./reader.ts";

/** Blocks of whole lines, each ending in a newline. */
export interface TopicExport extends AsyncIterable<string> {
  /** Once the blocks have been read: why the record is incomplete, or null if it is whole. */
  readonly problem: string | null;
}

function toLine({ topic, packet }: Message): string {
  // JSON leaves out what is undefined.
  if (topic === "state") {
    const { wrench, trueWrench } = packet;
    const wrenchT = wrench ? packet.wrenchT : undefined;
    return JSON.stringify({
      ...packet,
      wrench: wrench ?? undefined,
      wrenchT,
      trueWrench: trueWrench ?? undefined,
      base: packet.base ?? undefined,
      baseT: packet.base ? packet.baseT : undefined,
      baseStill: packet.baseStill ?? undefined,
    });
  }
  if (topic === "command")
    return JSON.stringify({
      ...packet,
      torque: packet.torque ?? undefined,
      gripper: packet.gripper ?? undefined,
      base: packet.base ?? undefined,
    });
  return eventToJson(packet);
}

function checkTopic(name: string): Topic {
  const topic = TOPICS.find((known) => known === name);
  if (!topic) throw new InputError(`A record has no topic "${name}". Choose one of: ${TOPICS.join(", ")}.`);
  return topic;
}

/** One JSON object a line, for each packet of the topic. */
export function exportTopic(run: string, topic: string): TopicExport {
  const topics = [checkTopic(topic)];
  let problem: string | null = null;
  return {
    get problem(): string | null {
      return problem;
    },
    async *[Symbol.asyncIterator](): AsyncGenerator<string> {
      const record = await openRecord(run);
      for await (const batch of record.messages(topics)) yield `${batch.map(toLine).join("\n")}\n`;
      problem = record.problem;
    },
  };
}
