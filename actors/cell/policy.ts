import { z } from "zod";
import { nonNegative, positive } from "./values.ts";

const standInSchema = z.strictObject({
  latencyMs: z.tuple([nonNegative, nonNegative]).default([50, 400]).describe("Drawn evenly for each reply."),
  noise: nonNegative.default(0.005).describe("The deviation added to each joint action, in rad."),
  count: z.int().min(1).max(1000).default(50).describe("Actions in a chunk."),
});

export const policySchema = z.strictObject({
  replyTimeoutMs: positive.default(2000).describe("Silence for this long counts as a lost policy."),
  connectTimeoutMs: positive.default(3000),
  allow: z
    .array(
      z.strictObject({
        checkpoint: z.string(),
        configHash: z.string().optional(),
        skillVersion: z.string().optional(),
      }),
    )
    .optional()
    .describe("The tuples that may drive the robot. Without it, any may."),
  standIn: standInSchema.prefault({}).describe("The scripted stand-in, which `reins run` uses by default."),
});
