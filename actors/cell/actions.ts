import { z } from "zod";
import { PRESET_NAMES, withPreset } from "../contract/presets.ts";
import { ROTATION_FORMS } from "../contract/rotation.ts";
import { positive } from "./values.ts";

export const MAX_WIDTH = 256;
const pair = z.tuple([z.number(), z.number()]);
const policyName = z.string().min(1).max(100);

const scalingSchema = z.strictObject({
  anchor: z
    .enum(["absolute", "velocity", "observed", "previous", "measured"])
    .describe("What an action is relative to."),
  unit: z.enum(["rad", "deg", "m", "mm"]).describe("Of the angles, or of the lengths."),
  range: pair.describe("The policy's numbers at a joint's two limits, or for a gripper closed and open."),
  sign: z.literal([1, -1]),
  offset: z.number().describe("Where the robot is at the policy's zero, in rad or m."),
  scale: positive.describe("What an action is multiplied by, once clipped."),
  clip: pair.describe("The least and the most of an action, in the policy's numbers."),
});
const gripperSchema = scalingSchema.extend({
  threshold: z.number().describe("Makes a gripper fully open or closed, by the side that an action is on."),
});
const dimensionSchema = gripperSchema.extend({
  joint: z.string().describe("The robot's joint, where the policy has another name for it."),
});
export type Scaling = Partial<z.output<typeof dimensionSchema>>;

export const WRENCH_AXES = ["fx", "fy", "fz", "tx", "ty", "tz"] as const;
export const STIFFNESS_AXES = ["x", "y", "z", "rx", "ry", "rz"] as const;

const lowers = (key: string): z.ZodOptional<z.ZodNumber> =>
  positive.optional().describe(`Lowers contact.demand.${key}.`);

const wrenchSchema = z.strictObject({
  axes: z.array(z.enum(WRENCH_AXES)).min(1).max(6).describe("In the policy's order. The others are zero."),
  frame: z.enum(["base", "tool"]).describe("The axes of the wrench, which is about the tool point."),
  maxForceN: lowers("maxForceN"),
  maxTorqueNm: lowers("maxTorqueNm"),
  forceRateNPerS: lowers("forceRateNPerS"),
  torqueRateNmPerS: lowers("torqueRateNmPerS"),
});
const stiffnessSchema = z.strictObject({
  axes: z
    .array(z.enum(STIFFNESS_AXES))
    .min(1)
    .max(6)
    .describe("Of the controller's frame, in the policy's order. The others keep the cell's stiffness."),
  minShare: z.number().min(0).max(1).describe("The least share of the cell's stiffness. The most is 1."),
  ratePerS: lowers("stiffnessRatePerS"),
});

const declaredSchema = scalingSchema
  .extend({
    preset: z.enum(PRESET_NAMES).describe("A common layout. The other keys go over it."),
    space: z.enum(["joint", "cartesian"]).describe("Joint positions, or tool poses."),
    names: z.array(policyName).min(1).max(MAX_WIDTH).describe("In the policy's order. `_` is ignored."),
    width: z.int().min(1).max(MAX_WIDTH).describe("The numbers in an action, with its padding."),
    gripper: gripperSchema.partial().describe("For every gripper."),
    dimensions: z.record(policyName, dimensionSchema.partial()).describe("For one name each."),
    frame: z.enum(["base", "tool"]).describe("The axes of a Cartesian delta."),
    rotation: z.enum(ROTATION_FORMS).describe("The form of a Cartesian action's rotation."),
    wrench: wrenchSchema.describe("Columns for what the tool should exert, in N and N·m."),
    stiffness: stiffnessSchema.describe("Columns for a share of the cell's stiffness."),
    rateHz: z.number().min(1).max(1000).describe("Actions a second."),
    maxStep: positive.describe("The largest jump between two actions, in rad or m."),
    maxCount: z.int().min(1).max(1000).describe("The most actions in one chunk."),
  })
  .partial();
export type DeclaredActions = z.output<typeof declaredSchema>;

type Defaulted = "space" | "anchor" | "dimensions" | "frame" | "rotation" | "rateHz" | "maxStep" | "maxCount";
/** What the cell declares, over its preset and the defaults. */
export type ActionContract = DeclaredActions & Required<Pick<DeclaredActions, Defaulted>>;

export const actionsSchema = declaredSchema.transform(withPreset);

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
