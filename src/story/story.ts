import { z } from "zod";
import { name, nonNegative, positive, vec3 } from "../../actors/cell/values.ts";
import { REASONS, type ReasonCode } from "../../machines/reasons.ts";
import { CHARTS } from "../../machines/routing.ts";
import { replySchema } from "../policy/envelope.ts";
import { PROMISE_NAMES } from "../verify/promises.ts";
import { cueSchema } from "./cues.ts";

const code = z.enum(Object.keys(REASONS) as ReasonCode[]);
const holder = z.enum(["task", "proposer", "contact", "fallback", "human"]);
const chart = z.enum(CHARTS);
const numbers = z.array(z.number());

const moment = {
  at: z.union([nonNegative, z.string()]).describe("Seconds, or the first entry to a state or card."),
  afterS: nonNegative.default(0),
};
export type Moment = z.output<z.ZodObject<typeof moment>>;

const inputSchema = z.discriminatedUnion("do", [
  z.strictObject({
    ...moment,
    do: z.enum(["hold", "takeOver", "handBack", "resume", "reset", "approve", "abort"]),
  }),
  z.strictObject({ ...moment, do: z.literal("event"), event: cueSchema }),
  z.strictObject({ ...moment, do: z.literal("verdict"), verdict: z.enum(["success", "failure"]) }),
  z.strictObject({ ...moment, do: z.literal("jogJoints"), velocity: numbers, forMs: positive.max(1000) }),
  z.strictObject({ ...moment, do: z.literal("jogTool"), velocity: numbers, forMs: positive.max(1000) }),
  z.strictObject({ ...moment, do: z.literal("jogBase"), velocity: numbers, forMs: positive.max(1000) }),
]);

const scriptedReplySchema = replySchema.extend({
  card: name.optional().describe("Only the requests of this card are counted and answered."),
  request: z.int().positive().optional().describe("Which request, from 1. By default every one."),
  actions: z.array(numbers).optional().describe("In the place of the stand-in's."),
  error: z.string().optional().describe("Throw this instead of replying."),
});

const policySchema = z.strictObject({
  path: z
    .array(z.strictObject({ q: numbers, inS: positive }))
    .optional()
    .describe("Joint positions for the stand-in to ease through, from home."),
  replies: z.array(scriptedReplySchema.strict()).default([]).describe("Each one that matches is applied."),
});

const chunkSchema = z.strictObject({
  chunkId: z.string(),
  verdict: z.enum(["accepted", "trimmed", "blended", "ignored", "rejected"]),
  reasons: z.array(code).default([]).describe("Exactly these, in any order."),
  binding: code.optional().describe("What slowed or bent it."),
  bent: z.boolean().optional(),
  sent: z.boolean().optional().describe("Whether any command came from it."),
});

const spanSchema = z.strictObject({
  ...moment,
  forS: positive.optional().describe("By default until the run is told to end."),
  holder: z.enum([...holder.options, "NONE"]).optional(),
  commands: z.enum(["still", "moving"]).optional().describe("On every tick of the span."),
  binding: code.optional().describe("On some tick of the span."),
});

const expectSchema = z.strictObject({
  outcome: z.enum(["succeeded", "running", "held", "failed", "estop", "recover_required"]).optional(),
  promises: z.array(z.enum(PROMISE_NAMES)).default([]).describe("Judged by the monitors of `verify`."),
  cause: code.optional().describe("The first cause of the hold or stop that the run ends in."),
  reasons: z.array(code).default([]).describe("Each must appear."),
  without: z.array(code).default([]).describe("None may appear."),
  messages: z.array(z.string()).default([]).describe("Each must be part of some reason's message."),
  holders: z.array(holder).optional().describe("The holder of every lease, in order."),
  states: z
    .partialRecord(chart, z.array(z.string()))
    .default({})
    .describe("States that a chart enters in this order, among others."),
  never: z.array(z.string()).default([]).describe("States and cards that no chart enters."),
  chunks: z.array(chunkSchema).default([]),
  spans: z.array(spanSchema).default([]),
  endsAt: z.strictObject({ q: numbers, within: positive }).optional().describe("The measured joints."),
  toolEndsIn: z.strictObject({ minM: vec3, maxM: vec3 }).optional(),
  verdicts: z
    .array(z.enum(["success", "failure", "unknown", "aborted"]))
    .optional()
    .describe("Of every episode, in order."),
  inserted: z.boolean().optional().describe("The simulator's own judgement."),
});

export const storySchema = z.strictObject({
  version: z.literal(1).describe("The version of the story format."),
  name,
  description: z.string().min(1),
  cell: z.string().describe("A ready cell's name, or a cell file."),
  overrides: z.record(z.string(), z.unknown()).default({}).describe("Merged over the cell file."),
  skill: name.optional(),
  seed: z.uint32().default(0),
  episodes: z.int().positive().optional(),
  durationS: positive.max(600),
  faults: z.array(z.string()).default([]),
  scripted: z
    .array(chart)
    .default([])
    .describe("Charts that hear the story's events, and not their owners'."),
  inputs: z.array(inputSchema).default([]),
  policy: policySchema.prefault({}),
  expect: expectSchema.refine(({ outcome, promises }) => outcome !== undefined || promises.length > 0, {
    error: "it expects too little. Give an `outcome`, or some `promises`.",
  }),
});

/** A scenario as plain data: a cell, timed inputs and faults, and what must come of them. */
export type Story = z.input<typeof storySchema>;
/** With its defaults filled in. */
export type CheckedStory = z.output<typeof storySchema>;
