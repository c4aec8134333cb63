import type { StatePacket } from "../../../actors/packets.ts";
import { lastOf, type Stretch, type Tick } from "./stretch.ts";

/** What a layer's measurements show. */
export interface Seen {
  readonly atFault: boolean;
  readonly evidence: string;
}

const MAX_ANGLE_DEG = 15;
const MAX_SCALE_ERROR = 0.25;
/** A late link makes the stamps step back once. A clock at fault does so again and again. */
const ODD_STAMPS = 3;
/** A stamp may be rounded up. */
const AHEAD_MS = 1;
const RECENT_MS = 100;

/** How many ticks differ from the one before in this way. */
function count(ticks: readonly Tick[], test: (now: StatePacket, before: StatePacket) => boolean): number {
  return ticks.filter(({ state }, index) => index > 0 && test(state, ticks[index - 1].state)).length;
}

const repeats = (now: StatePacket, before: StatePacket): number =>
  now.wrench?.filter((value, axis) => value === before.wrench?.[axis]).length ?? 6;

export function clockLayer({ ticks }: Stretch): Seen {
  const odd = Object.entries({
    "stood still while the numbers changed": count(
      ticks,
      (now, before) => now.wrenchT === before.wrenchT && repeats(now, before) < 6,
    ),
    "stepped back": count(ticks, (now, before) => now.wrench !== null && now.wrenchT < before.wrenchT),
    "lay in the future": count(ticks, ({ wrenchT, t }) => wrenchT > t + AHEAD_MS),
  }).find(([, times]) => times >= ODD_STAMPS);
  return odd
    ? { atFault: true, evidence: `On ${odd[1]} ticks the wrench's stamp ${odd[0]}.` }
    : { atFault: false, evidence: "The wrench's stamps rose with its numbers, on the loop's clock." };
}

export function frameLayer({ fit }: Stretch): Seen {
  if (!fit) return { atFault: false, evidence: "The record has no change of a true force to compare with." };
  const angleDeg = (180 / Math.PI) * fit.angleRad;
  return {
    atFault: angleDeg > MAX_ANGLE_DEG || Math.abs(fit.scale - 1) > MAX_SCALE_ERROR,
    evidence: `The measured force lay ${angleDeg.toFixed(1)}° off the true one, at ${fit.scale.toFixed(2)} times its size.`,
  };
}

/** The least that the measured force was off the true one. A lag or a spike does not last. */
function offsetN(ticks: readonly Tick[]): number {
  const gapsN = ticks.map(({ state, contact }) =>
    state.trueWrench
      ? Math.hypot(...state.trueWrench.slice(0, 3).map((trueN, axis) => contact.raw[axis] - trueN))
      : 0,
  );
  return Math.min(...gapsN);
}

export function healthLayer(stretch: Stretch): Seen {
  const recent = lastOf(stretch, RECENT_MS);
  const stuck = count(recent, (now, before) => now.wrenchT > before.wrenchT && repeats(now, before) > 0);
  const lost = count(recent, (now, before) => now.wrenchT === before.wrenchT);
  const offN = offsetN(lastOf(stretch, 5 * RECENT_MS));
  const zero =
    offN > stretch.settings.touch.forceN ? ` The force was ${offN.toFixed(1)} N off the true one.` : "";
  return {
    // A sensor that is slower than the loop leaves ticks with no sample, so those alone blame nothing.
    atFault: stuck > recent.length / 2 || zero !== "",
    evidence: `Of the last ${recent.length} ticks, ${lost} had no new sample and ${stuck} repeated a number.${zero}`,
  };
}
