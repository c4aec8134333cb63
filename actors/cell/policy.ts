import { z } from "zod";
import { nonNegative, positive } from "./values.ts";

const standInSchema = z.strictObject({
  latencyMs: z.tuple([nonNegative, nonNegative]).default([50, 400]).describe("Drawn evenly for each reply."),
  noise: nonNegative.default(0.005).describe("The deviation added to each joint action, in rad."),
  count: z.int().min(1).max(1000).default(50).describe("Actions in a chunk."),
});

export const lerobotSchema = z.strictObject({
  type: z.string().min(1).default("act").describe("LeRobot's name for the kind of policy."),
  checkpoint: z
    .string()
    .min(1)
    .max(200)
    .default(".")
    .describe("A folder on the server, or a name on the Hub."),
  device: z.string().min(1).default("cpu"),
  actionsPerChunk: z.int().min(1).max(1000).default(50),
  rename: z.record(z.string(), z.string()).default({}).describe("LeRobot's `rename_map`."),
  loadTimeoutMs: positive.max(3_600_000).default(120_000).describe("How long loading the model may take."),
});

const openvlaSchema = z.strictObject({
  unnormKey: z.string().optional().describe("The dataset whose statistics scale the actions."),
});

export const policySchema = z.strictObject({
  replyTimeoutMs: positive.default(2000).describe("Silence for this long counts as a lost policy."),
  connectTimeoutMs: positive.default(3000),
  maxReplyMb: positive.max(256).default(8).describe("A larger reply is refused before it is read."),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/)
    .optional()
    .describe("The name of the environment variable that holds the server's API key."),
  allowClearKey: z.boolean().default(false).describe("Send the key to another host even without TLS."),
  lerobot: lerobotSchema.prefault({}).describe("What a LeRobot server is told to load."),
  openvla: openvlaSchema.prefault({}),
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
