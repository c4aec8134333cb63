import type { Supervision } from "../../../actors/authority/permit.ts";
import type { Cell } from "../../../actors/cell/cell.ts";
import type { Topic, Topics } from "../../../actors/packets.ts";
import type { ExecutorFacts } from "../../remote/facts.ts";
import type { Trial } from "../../trial/hardware-rule.ts";

export const FORMAT_VERSION = 1;
export const RECORD_FILE = "record.mcap";

/** The names of the metadata records that open and close a record. */
export const HEADER_METADATA = "reins.header";
export const SEAL_METADATA = "reins.seal";

/** An opcode and a 64-bit length start every MCAP record. */
export const RECORD_PREFIX_BYTES = 9;
/** A message then has its channel, sequence, log time and publish time. */
export const MESSAGE_PREFIX_BYTES = RECORD_PREFIX_BYTES + 22;

export interface RecordHeader {
  readonly cell: Cell;
  readonly skill: string;
  readonly seed: number;
  readonly episodes?: number;
  readonly clock: "virtual" | "paced";
  readonly receiveOnly: boolean;
  /** Only under `reins up`, where every lease needs a permit. */
  readonly supervision?: Supervision;
  /** Only on hardware. */
  readonly trial?: Trial;
  /** Only with an executor in another process. */
  readonly executor?: ExecutorFacts;
  readonly faults: readonly string[];
  /** A label, never a secret. */
  readonly policy: string;
  /** The version of Node that made the record. Older records do not say. */
  readonly node?: string;
}

export type Message = { [Name in Topic]: { readonly topic: Name; readonly packet: Topics[Name] } }[Topic];

/** The topics with a packet on every tick. They are protobuf, since JSON would cost as much as the physics. */
export type TickTopic = "state" | "command" | "contact";

export function isTickTopic(topic: Topic): topic is TickTopic {
  return topic === "state" || topic === "command" || topic === "contact";
}
