import type { Input } from "../../../actors/inputs.ts";
import type { Stamp } from "../../../actors/packets.ts";

type EventPacket = Stamp & { readonly input?: Input };

/** The actions that JSON has no number for. `Number` reads them back. */
export const SPELLED_NUMBERS = ["NaN", "Infinity", "-Infinity", "-0"];

function spell(value: number): number | string {
  if (Object.is(value, -0)) return "-0";
  return Number.isFinite(value) ? value : String(value);
}

export function eventToJson(packet: EventPacket): string {
  const { input } = packet;
  if (input?.type !== "chunk") return JSON.stringify(packet);
  const envelope = { ...input.envelope, actions: Array.from(input.envelope.actions, spell) };
  return JSON.stringify({ ...packet, input: { ...input, envelope } });
}

export function eventFromJson(json: string): Stamp {
  const packet = JSON.parse(json);
  const envelope = packet.input?.envelope;
  if (envelope) envelope.actions = new Float64Array(envelope.actions.map(Number));
  return packet;
}
