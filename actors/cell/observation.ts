import { z } from "zod";
import { MAX_WIDTH } from "./actions.ts";

const text = z.string().min(1).max(100);

export const observationSchema = z.strictObject({
  vectors: z
    .record(text, z.array(text).min(1).max(MAX_WIDTH))
    .optional()
    .describe("Each of the policy's keys with the parts of its state. By default `state: [joints]`."),
  committed: z.boolean().default(false).describe("Also send the queued actions, for real-time chunking."),
  promptKey: z.string().optional().describe("By default the wire's own."),
});
