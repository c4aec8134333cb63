import { z } from "zod";
import { lawSections } from "./contact-laws.ts";
import { positive } from "./values.ts";

// No gain or limit has a default: one that suits one robot can break another.

const wrenchSchema = z.strictObject({
  maxAgeMs: positive.describe("A wrench that is older, or unchanged for longer, is stale."),
  filterMs: positive.describe("The time constant of the low-pass filter."),
  tareMs: positive.describe("How much of the recent wrench is averaged as bias and weight."),
});

const touchSchema = z.strictObject({
  forceN: positive.describe("The force that makes a candidate."),
  confirmMs: positive.describe("How long the samples must agree to confirm it."),
});

export const contactSchema = z.strictObject({
  controller: z
    .enum(["admittance", "impedance", "guarded"])
    .default("admittance")
    .describe("How the tool yields on compliant cards, and what force and hybrid control build on."),
  maxForceN: positive,
  maxTorqueNm: positive,
  retreatM: positive.describe("The longest retreat along the way in."),
  retreatSpeedMps: positive,
  wrench: wrenchSchema,
  touch: touchSchema,
  ...lawSections,
});
export type ContactSettings = z.output<typeof contactSchema>;

export const insertionSchema = z.strictObject({
  depthM: positive.describe(
    "How far along the tool's axis the seat lies: from the card's `goal`, or else from where the card began.",
  ),
  toleranceM: positive.describe("How far from that depth the part may be seated."),
  speedMps: positive,
  slowSpeedMps: positive.describe("The speed while a touch is in doubt, and while aligning."),
  rampMs: positive.describe("The time constant of every change of speed."),
  pushN: positive.describe("The advance stops at this force."),
  alignAboveN: positive.describe("A sideways force above this means that the part is not aligned."),
  seatedAboveN: positive.describe("The least force with which the seat pushes back."),
  stillBelowMps: positive.describe("Slower than this, the part has stopped."),
  seatedAfterMs: positive.describe("How long the part must rest on its seat."),
  jammedAfterMs: positive.describe("How long it may rest anywhere else."),
});
export type Insertion = z.output<typeof insertionSchema>;
