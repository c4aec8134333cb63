import { dot, length } from "../../../actors/contact/vectors.ts";
import type { StatePacket } from "../../../actors/packets.ts";
import type { ReasonCode } from "../../../machines/reasons.ts";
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
/** A turned sensor raises these, and so do a drifting zero and a surface that is not as declared. */
export const DIRECTION_CODES: readonly ReasonCode[] = ["WRONG_NORMAL", "WRONG_FRAME"];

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
    evidence: `Changes of the measured force lay ${angleDeg.toFixed(1)}° off the true ones, at ${fit.scale.toFixed(2)} times their size.`,
  };
}

/** How far the measured force is from the true one. */
function gapN({ state: { trueWrench }, contact }: Tick): number {
  return trueWrench
    ? Math.hypot(...trueWrench.slice(0, 3).map((trueN, axis) => contact.raw[axis] - trueN))
    : 0;
}

/** The frame, after the monitor has doubted the force's direction. A fit of the whole spell misses a turn at its end. */
export function directionLayer(stretch: Stretch, cause: ReasonCode): Seen {
  const whole = frameLayer(stretch);
  if (whole.atFault || !DIRECTION_CODES.includes(cause)) return whole;
  const recent = lastOf(stretch, RECENT_MS);
  const last = recent[recent.length - 1];
  const [{ trueWrench }, { raw }] = [last.state, last.contact];
  if (!trueWrench)
    return {
      atFault: true,
      evidence: `${cause} came first, and the record has no true force to clear the sensor.`,
    };
  const touchN = stretch.settings.touch.forceN;
  const gapsN = recent.map(gapN);
  const jumped = gapsN.some((gap, index) => gap - gapsN[index - 1] > touchN);
  if (gapN(last) <= touchN || (stretch.fit && !jumped)) return whole;
  const [measuredN, trueN] = [length(raw), length(trueWrench)];
  const cosine = Math.max(-1, Math.min(1, dot(raw, trueWrench) / (measuredN * trueN)));
  const turn =
    Math.min(measuredN, trueN) > touchN ? `, ${((180 / Math.PI) * Math.acos(cosine)).toFixed(1)}° off` : "";
  return {
    atFault: true,
    evidence: `When ${cause} came, the sensor read ${measuredN.toFixed(1)} N for a true ${trueN.toFixed(1)} N${turn}.`,
  };
}

/** The least that the measured force was off the true one. A lag or a spike does not last. */
function offsetN(ticks: readonly Tick[]): number {
  return Math.min(...ticks.map(gapN));
}

export function healthLayer(stretch: Stretch, cause: ReasonCode): Seen {
  const recent = lastOf(stretch, RECENT_MS);
  const stuck = count(recent, (now, before) => now.wrenchT > before.wrenchT && repeats(now, before) > 0);
  const lost = count(recent, (now, before) => now.wrenchT === before.wrenchT);
  const offN = offsetN(DIRECTION_CODES.includes(cause) ? recent : lastOf(stretch, 5 * RECENT_MS));
  const zero =
    offN > stretch.settings.touch.forceN
      ? `The measured force stayed ${offN.toFixed(1)} N or more off the true one. `
      : "";
  return {
    // A sensor that is slower than the loop leaves ticks with no sample, so those alone blame nothing.
    atFault: stuck > recent.length / 2 || zero !== "",
    evidence: `${zero}Of the last ${recent.length} ticks, ${lost} had no new sample and ${stuck} repeated a number.`,
  };
}
