import { length } from "../../../actors/contact/vectors.ts";
import type { ContactPacket } from "../../../actors/packets.ts";
import { REASONS, type ReasonCode } from "../../../machines/reasons.ts";
import type { RecordPackets } from "../reader.ts";
import type { Occurrence } from "./fault-history.ts";
import { clockLayer, DIRECTION_CODES, directionLayer, healthLayer, type Seen } from "./sensor-layers.ts";
import { lastOf, readStretch, type Stretch } from "./stretch.ts";

interface LayerReport {
  readonly layer: string;
  readonly evidence: string;
}

/** The first layer at fault in a contact failure. Those after it were not looked at. */
export interface Diagnosis extends LayerReport {
  readonly advice: string;
  readonly cleared: readonly LayerReport[];
}

interface Layer {
  readonly name: string;
  /** First causes that only this layer, or one before it, can be behind. */
  readonly codes: readonly ReasonCode[];
  readonly advice: string;
  look(stretch: Stretch, cause: ReasonCode): Seen;
}

const FRAME_LAYER = "frame and unit";
const RECENT_MS = 500;
const RINGING_SWINGS = 4;
/** Of the cell's age limit. A loop that rings with more lag than this is put down to the lag. */
const LAG_SHARE = 0.5;
/** A cause that comes later than this after the last compliant tick is none of contact's. */
const IN_CONTACT_MS = 50;
const UNSTABLE: readonly ReasonCode[] = ["OSCILLATION", "UNEXPLAINED_ENERGY"];

/** How often the force lately turned round by more than a touch. */
function swingsOf(stretch: Stretch): number {
  let [swings, direction, extremeN] = [0, 1, 0];
  for (const { contact } of lastOf(stretch, RECENT_MS)) {
    const gainN = direction * (length(contact.filtered) - extremeN);
    const turned = gainN < -stretch.settings.touch.forceN;
    if (gainN > 0 || turned) extremeN = length(contact.filtered);
    if (turned) [swings, direction] = [swings + 1, -direction];
  }
  return swings;
}

function isUnstable(stretch: Stretch, cause: ReasonCode): boolean {
  return UNSTABLE.includes(cause) || (cause === "FORCE_LIMIT" && swingsOf(stretch) >= RINGING_SWINGS);
}

/** The cause's own tick already shows the response to it. */
function justBefore({ ticks }: Stretch): ContactPacket {
  return (ticks.at(-2) ?? ticks[0]).contact;
}

function ownerLayer(stretch: Stretch): Seen {
  const { mode, state } = justBefore(stretch);
  return { atFault: false, evidence: `The lease was in ${mode} mode, and the contact chart in ${state}.` };
}

/** A loop that rings hits its bounds because it rings. */
function saturationLayer(stretch: Stretch, cause: ReasonCode): Seen {
  const recent = lastOf(stretch, RECENT_MS);
  const held = recent.filter(({ contact }) => contact.saturated).length;
  const atFault = cause === "FORCE_LIMIT" && justBefore(stretch).saturated && !isUnstable(stretch, cause);
  return {
    atFault,
    evidence: `The controller was at a bound on ${held} of the last ${recent.length} ticks.`,
  };
}

function delayLayer(stretch: Stretch, cause: ReasonCode): Seen {
  const { maxAgeMs: limitMs, filterMs } = stretch.settings.wrench;
  const [ageMs, hiddenMs] = [Math.round(stretch.maxAgeMs), stretch.fit?.lagMs ?? 0];
  const hidden = hiddenMs > 0 ? `, and ${hiddenMs} ms later than their stamps say` : "";
  const ringsFromLag = isUnstable(stretch, cause) && ageMs + hiddenMs + filterMs > LAG_SHARE * limitMs;
  return {
    atFault: ageMs + hiddenMs > limitMs || filterMs > limitMs || ringsFromLag,
    evidence: `Samples were up to ${ageMs} ms old${hidden}. The filter adds ${filterMs} ms, and the age limit is ${limitMs} ms.`,
  };
}

function modelLayer(stretch: Stretch, cause: ReasonCode): Seen {
  const { errorM, filtered } = justBefore(stretch);
  const atFault = !isUnstable(stretch, cause);
  const where = `The tool was ${(1000 * errorM).toFixed(1)} mm from its reference, with ${length(filtered).toFixed(1)} N on it`;
  return {
    atFault,
    evidence: `${where}. ${atFault ? "The loop was steady." : "No misplaced surface makes a loop ring."}`,
  };
}

function gainLayer(stretch: Stretch): Seen {
  const evidence = `The loop was unstable with a sound, timely wrench. The force turned ${swingsOf(stretch)} times in the last ${RECENT_MS} ms.`;
  return { atFault: true, evidence };
}

/** Gains come last, since a change of gain can hide a fault in any of the others. */
const LAYERS: readonly Layer[] = [
  {
    name: "clock",
    codes: [],
    look: clockLayer,
    advice: "Stamp each sample when it is taken, on the loop's clock.",
  },
  {
    name: FRAME_LAYER,
    codes: [],
    look: directionLayer,
    advice: "Check the sensor's axes, sign and units against contact.wrench.sensor.",
  },
  {
    name: "sensor health",
    codes: ["STALE_WRENCH", "FROZEN_STAMP", "WRENCH_DROPPED", "WRENCH_SATURATED", "WRENCH_DRIFT"],
    look: healthLayer,
    advice: "Check the sensor, its range, its zero and its link.",
  },
  {
    name: "owner and mode",
    codes: [
      "CONTACT_FAILED",
      "FEASIBILITY_FAILED",
      "FALLBACK_FAILED",
      "TASK_FAILED",
      "SAFETY_FAILED",
      "ACK_TIMEOUT",
      "NOT_AT_REST",
    ],
    look: ownerLayer,
    advice: "See which owner held the lease, and why it lost it: export the `transition` topic.",
  },
  {
    name: "saturation",
    codes: ["CONTROLLER_SATURATED"],
    look: saturationLayer,
    advice: "Free what holds the tool, slow the reference, or widen the law's bounds.",
  },
  {
    name: "delay and filter",
    codes: ["WRENCH_DELAY"],
    look: delayLayer,
    advice: "Shorten the sensor's link and the filter before you touch a gain.",
  },
  {
    name: "model and contact",
    codes: [],
    look: modelLayer,
    advice: "Check the frames, the payload, the part and the fixture against the cell.",
  },
  { name: "gain", codes: [], look: gainLayer, advice: "Add damping, or lower the stiffness." },
];

function concernsContact({ code }: Occurrence): boolean {
  const owner = REASONS[code]?.owner;
  return owner === "contact" || owner === "task" || LAYERS.some(({ codes }) => codes.includes(code));
}

/** Whether the evidence has cleared the frame, which the cause's own advice would send a person to. */
export function overrules({ cleared }: Diagnosis, cause: ReasonCode): boolean {
  return DIRECTION_CODES.includes(cause) && cleared.some(({ layer }) => layer === FRAME_LAYER);
}

/** From the record's packets alone. Null unless the run failed under compliant control, for a reason of contact's. */
export async function diagnose(record: RecordPackets, cause: Occurrence): Promise<Diagnosis | null> {
  const stretch =
    concernsContact(cause) && cause.response !== null ? await readStretch(record, cause.t) : null;
  if (!stretch || cause.t - stretch.ticks[stretch.ticks.length - 1].state.t > IN_CONTACT_MS) return null;
  const cleared: LayerReport[] = [];
  for (const { name: layer, codes, advice, look } of LAYERS) {
    const { atFault, evidence } = look(stretch, cause.code);
    if (codes.includes(cause.code))
      return { layer, evidence: `${cause.code} came first. ${evidence}`, advice, cleared };
    if (atFault) return { layer, evidence, advice, cleared };
    cleared.push({ layer, evidence });
  }
  return null;
}
