import type { ContactSettings } from "../../../actors/cell/contact.ts";
import type { ContactPacket, StatePacket } from "../../../actors/packets.ts";
import type { RecordPackets } from "../reader.ts";
import { type Fit, fitToTruth } from "./truth-fit.ts";

/** So that a long run cannot make it grow. */
export const MOST_TICKS = 30_000;
/** A handoff leaves a shorter gap than this in the `contact` topic. */
const NEW_STRETCH_AFTER_MS = 1000;

export interface Tick {
  readonly state: StatePacket;
  readonly contact: ContactPacket;
}

/** The last spell of compliant control before some moment. It has at least one tick. */
export interface Stretch {
  readonly settings: ContactSettings;
  readonly ticks: readonly Tick[];
  /** Of a sample, by its stamp. */
  readonly maxAgeMs: number;
  /** Null on hardware, and where the true force hardly changed. */
  readonly fit: Fit | null;
}

export function lastOf({ ticks }: Stretch, spanMs: number): readonly Tick[] {
  const endMs = ticks[ticks.length - 1].state.t;
  return ticks.filter(({ state }) => state.t > endMs - spanMs);
}

/** Null if there was none. Of the header it reads only the cell's settings. */
export async function readStretch(record: RecordPackets, untilMs: number): Promise<Stretch | null> {
  const settings = record.header.cell.contact;
  if (!settings) return null;
  let ticks: Tick[] = [];
  let state: StatePacket | null = null;
  for await (const batch of record.messages(["state", "contact"])) {
    for (const { topic, packet } of batch) {
      if (topic === "state") state = packet;
      if (topic !== "contact" || !state || packet.t > untilMs) continue;
      if (packet.t - (ticks.at(-1)?.state.t ?? 0) > NEW_STRETCH_AFTER_MS) ticks = [];
      if (ticks.push({ state, contact: packet }) > 2 * MOST_TICKS) ticks = ticks.slice(-MOST_TICKS);
    }
  }
  if (ticks.length === 0) return null;
  const maxAgeMs = ticks.reduce(
    (most, { state: { t, wrench, wrenchT } }) => Math.max(most, wrench ? t - wrenchT : 0),
    0,
  );
  return { settings, ticks, maxAgeMs, fit: fitToTruth(ticks, 1000 / record.header.cell.robot.rateHz) };
}
