import type { CommandPacket, ContactPacket, Stamp, StatePacket } from "../../../actors/packets.ts";
import type { Lease } from "../../../machines/signals.ts";

export type FieldType = "double" | "doubles" | "bool" | "string" | "Lease";
type FieldsOf<Packet> = Record<keyof Packet, FieldType>;

const stamp = {
  source: "string",
  seq: "double",
  cycle: "double",
  epoch: "double",
  t: "double",
  eventT: "double",
  valid: "bool",
} satisfies FieldsOf<Stamp>;

/** The protobuf messages. Fields are numbered from 1 in this order, so a new one goes last. */
export const PROTOBUF_MESSAGES = {
  State: {
    ...stamp,
    q: "doubles",
    wrench: "doubles",
    wrenchT: "double",
    trueWrench: "doubles",
    stop: "bool",
    frame: "string",
    tool: "doubles",
    still: "bool",
    base: "doubles",
    baseT: "double",
    baseStill: "bool",
  } satisfies FieldsOf<StatePacket>,
  Command: {
    ...stamp,
    holder: "string",
    lease: "string",
    mode: "string",
    offer: "Lease",
    card: "string",
    chunkId: "string",
    observedAt: "double",
    proposed: "doubles",
    projected: "doubles",
    sent: "doubles",
    gripper: "double",
    binding: "string",
    stopping: "bool",
    queueMs: "double",
    torque: "doubles",
    demand: "doubles",
    resource: "string",
    base: "doubles",
  } satisfies FieldsOf<CommandPacket>,
  Contact: {
    ...stamp,
    state: "string",
    mode: "string",
    raw: "doubles",
    filtered: "doubles",
    sampleAgeMs: "double",
    saturated: "bool",
    errorM: "double",
    portJ: "double",
    storedJ: "double",
    unexplainedJ: "double",
    verdict: "string",
    dampingScale: "double",
  } satisfies FieldsOf<ContactPacket>,
  Lease: {
    id: "string",
    epoch: "double",
    holder: "string",
    mode: "string",
    resource: "string",
  } satisfies FieldsOf<Lease>,
};

function fieldNumbers<Fields extends object>(fields: Fields): Readonly<Record<keyof Fields, number>> {
  const numbered = Object.keys(fields).map((name, index) => [name, index + 1]);
  return Object.fromEntries(numbered);
}

export const STAMP = fieldNumbers(stamp);
export const STATE = fieldNumbers(PROTOBUF_MESSAGES.State);
export const COMMAND = fieldNumbers(PROTOBUF_MESSAGES.Command);
export const CONTACT = fieldNumbers(PROTOBUF_MESSAGES.Contact);
export const LEASE = fieldNumbers(PROTOBUF_MESSAGES.Lease);
