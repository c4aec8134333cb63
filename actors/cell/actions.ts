import { z } from "zod";
import { positive } from "./values.ts";

export const actionsSchema = z.strictObject({
  space: z
    .enum(["joint", "cartesian"])
    .default("joint")
    .describe("Joint positions, or the tool's position and rotation vector in the base frame."),
  anchor: z
    .enum(["absolute", "observed", "previous"])
    .default("absolute")
    .describe("What an action is relative to."),
  rateHz: z.number().min(1).max(1000).default(30).describe("Actions a second."),
  maxStep: positive.default(0.5).describe("The largest jump between two actions, in rad or m."),
  maxCount: z.int().min(1).max(1000).default(1000).describe("The most actions in one chunk."),
});
export type ActionContract = z.output<typeof actionsSchema>;

const terms = z.strictObject({
  maxObservationAgeMs: positive.describe("The oldest an observation may be when its chunk arrives."),
  maxActionAgeMs: positive.describe("The oldest an observation may be when one of its actions is sent."),
  merge: z.enum(["replace", "blend"]).describe("How a chunk meets the one that is playing."),
  blendWeight: z.number().min(0).max(1).describe("The new chunk's share in a blend."),
  late: z.enum(["trim", "reject"]).describe("What to do with a chunk whose first actions are past."),
  onLoss: z.enum(["drain", "purge"]).describe("What live actions do when the policy is lost."),
  playFirst: z.int().positive().nullable().describe("Play only this many actions of each chunk."),
  synchronous: z.boolean().describe("Ask only once the last chunk is played out."),
  maxSpliceGap: positive.describe("How far a chunk may be from the last command, in rad or m."),
  maxBend: positive.describe("How far a path may be bent to make it feasible, in rad or m."),
  minConfidence: z.number().nullable(),
  maxOutOfDistribution: z.number().nullable(),
});
export type ChunkTerms = z.output<typeof terms>;

/** A card's terms go over its skill's, and those over the cell's, key by key. */
export const chunkTermsSchema = terms.partial();

export const DEFAULT_CHUNK_TERMS: ChunkTerms = {
  maxObservationAgeMs: 1000,
  maxActionAgeMs: 2000,
  merge: "replace",
  blendWeight: 0.7,
  late: "trim",
  onLoss: "drain",
  playFirst: null,
  synchronous: false,
  maxSpliceGap: 0.35,
  maxBend: 0.15,
  minConfidence: null,
  maxOutOfDistribution: null,
};
