import { z } from "zod";

export const observationSchema = z.strictObject({
  promptKey: z.string().optional().describe("By default the wire's own."),
});
