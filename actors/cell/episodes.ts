import { z } from "zod";
import { positive } from "./values.ts";

export const promptSchema = z.string().max(4096);

export const episodesSchema = z.strictObject({
  timeLimitS: positive.optional().describe("By default 20 for a skill with no end of its own, else none."),
  start: z.array(z.number()).optional().describe("Where each episode starts. By default robot.home."),
  prompts: z
    .array(promptSchema)
    .default([])
    .describe("One for each episode, in turn. By default the skill's."),
});
