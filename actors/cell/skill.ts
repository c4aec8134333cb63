import { z } from "zod";
import { MODES, PHASES } from "../../machines/signals.ts";
import { actionsSchema, chunkTermsSchema } from "./actions.ts";
import { insertionSchema } from "./contact.ts";
import { pressSchema } from "./contact-laws.ts";
import { name, nonNegative, positive, vec3 } from "./values.ts";

/** Each entry is a guard's name, or `not` and a name. All must be known to hold. */
const conditions = z.array(z.string().regex(/^(not )?\w+$/, "write a guard's name, or `not` and a name"));
const offsetM = vec3
  .default([0, 0, 0])
  .describe("Added in the base frame or, for a frame or a part, in the world's.");

const moveSchema = z.strictObject({
  to: name.optional().describe("A frame, a part, or `offer`, `tool`, `home` or `rest`."),
  joints: z.array(z.number()).optional(),
  gripper: z.enum(["open", "closed"]).optional(),
  offsetM,
  straight: z.boolean().default(false).describe("Move the tool along a line instead of planning."),
  speed: z.number().min(0.01).max(1).default(0.5).describe("A share of the joints' velocity limits."),
});
export type Move = z.output<typeof moveSchema>;

export const touchSchema = z.strictObject({
  links: z.array(z.string()).min(1),
  surfaces: z.array(name).min(1),
  depthM: nonNegative.default(0.002),
  speedMps: positive.default(0.1),
});

const goalSchema = z.strictObject({
  frame: name,
  offsetM,
  toleranceM: positive.default(0.002),
  toleranceRad: positive.default(0.03),
});
export type Goal = z.output<typeof goalSchema>;

/** What a skill sets for all its cards, and a card for itself. */
const shared = {
  mode: z
    .enum([...MODES, "compliant"])
    .optional()
    .describe("`compliant` stands for contact.controller."),
  actions: actionsSchema.optional(),
  chunks: chunkTermsSchema.optional(),
  toolSpeedMps: positive.optional(),
};

const cardSchema = z.strictObject({
  name,
  state: z.enum(PHASES).default("FREE_SPACE"),
  holder: z.enum(["nobody", "task", "proposer", "contact"]).default("proposer"),
  ...shared,
  touch: z.array(touchSchema).default([]),
  holding: name.optional().describe("The part in the gripper."),
  offer: z.boolean().default(false).describe("Ask the policy for candidate poses, one for each try."),
  moves: z.array(moveSchema).max(64).default([]),
  drive: z.strictObject({ to: name }).optional().describe("In a mission: take the base to this station."),
  at: name.optional().describe("The station where the arm works. By default that of the last drive above."),
  action: name.optional().describe("In a mission: the host's arm action that proposes this card's paths."),
  goal: goalSchema.optional().describe("What `poseInTolerance` compares the tool with."),
  insertion: insertionSchema.optional(),
  press: pressSchema.optional().describe("What the tool exerts in force or hybrid mode."),
  while: conditions.default([]).describe("The card fails when one of these is known not to hold."),
  until: conditions.optional().describe("Evidence to go on to `next`."),
  next: name.optional().describe("A card or `done`. By default the card below."),
  exits: z.array(z.strictObject({ when: conditions.min(1), goto: name })).default([]),
  timeoutS: positive.optional(),
  tries: z.int().min(1).max(100).default(1),
  otherwise: name.default("hold").describe("After the last try: a card, `hold` or `human`."),
  resumeAt: name.optional().describe("The card to go back to after a hold."),
});
export type CardSettings = z.output<typeof cardSchema>;

export const skillSchema = z.strictObject({
  version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.]+)?$/, "write a semantic version, such as 1.0.0"),
  prompt: z.string().default(""),
  checkpoint: z.string().optional().describe("The only checkpoint that may drive this skill."),
  configHash: z.string().optional().describe("The only policy config that may drive this skill."),
  ...shared,
  workspace: z.strictObject({ minM: vec3, maxM: vec3 }).optional().describe("Narrows the cell's."),
  maxForceN: positive.optional().describe("Lowers contact.maxForceN."),
  deadlineS: positive.optional(),
  part: name.optional().describe("The part that `partSeen` and `partAtTarget` speak of."),
  target: goalSchema
    .extend({ sidewaysM: positive.optional().describe("How far to the side. By default 3 × toleranceM.") })
    .optional()
    .describe("Where that part should end up."),
  preconditions: conditions.default([]),
  success: conditions.default([]).describe("Needed, beside a card's own evidence, to reach `done`."),
  failure: conditions.default([]).describe("Any one of these ends the skill in a hold."),
  fallbacks: z
    .array(z.enum(["resume", "replan", "retreat"]))
    .default(["resume", "replan", "retreat"])
    .describe("What fallback may do without a person."),
  cards: z.array(cardSchema).min(1).max(200),
});
export type SkillSettings = z.output<typeof skillSchema>;
export type SkillInput = z.input<typeof skillSchema>;
