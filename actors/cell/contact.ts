import { z } from "zod";
import { lawSections } from "./contact-laws.ts";
import { positive } from "./values.ts";
import { monitorSchema, wrenchSchema } from "./wrench.ts";

// No gain or limit has a default: one that suits one robot can break another.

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
  monitor: monitorSchema.prefault({}),
  touch: touchSchema,
  ...lawSections,
});
export type ContactSettings = z.output<typeof contactSchema>;

const giveSchema = z.strictObject({
  mpsPerN: positive.describe("How fast it follows a sideways force."),
  maxM: positive.describe("How far in all."),
});

const searchSchema = z.strictObject({
  rimM: positive.describe("A part that stops less deep than this has missed the hole."),
  afterMs: positive.describe("How long it must stand there, pushed on, before the search begins."),
  radiusM: positive.describe("How far the spiral reaches."),
  pitchM: positive.describe("The gap between its turns. Keep it under the width that the chamfer catches."),
  speedMps: positive,
  pressN: positive.describe("How hard the part is pressed on the surface meanwhile."),
  mpsPerN: positive.describe("How fast the reference makes up an error in that force."),
  maxSidewaysN: positive.describe("The spiral stands still at this force."),
  dropM: positive.describe("A part that sinks this far has found the hole."),
  timeoutS: positive.describe("For all the searching of one insertion."),
});
export type SearchSettings = z.output<typeof searchSchema>;

const wedgeSchema = z.strictObject({
  afterMs: positive.describe(
    "How long the part must stand short of its seat, pushed on, to count as wedged.",
  ),
  backOffM: positive.describe("How far it is drawn back."),
  turnRad: positive.describe("How far it is then turned, the way that the walls turned it."),
  turnRadps: positive,
  tries: z.int().min(1).max(20),
});
export type WedgeSettings = z.output<typeof wedgeSchema>;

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
  seatedBelowNm: positive.optional().describe("The most torque that a seated part may be under."),
  stillBelowMps: positive.describe("Slower than this, the part has stopped."),
  seatedAfterMs: positive.describe("How long the part must rest on its seat."),
  jammedAfterMs: positive.describe("How long it may rest anywhere else."),
  seatingRule: z.literal(1).default(1).describe("The version of the rule that calls a part seated."),
  give: giveSchema.optional().describe("How the reference gives way sideways while aligning."),
  search: searchSchema.optional().describe("How to look for a hole that the part has missed."),
  wedge: wedgeSchema.optional().describe("How to free a part that is caught askew."),
});
export type Insertion = z.output<typeof insertionSchema>;
