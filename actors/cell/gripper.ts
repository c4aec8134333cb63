import { z } from "zod";
import { positive } from "./values.ts";

const SQUEEZE_SHARE = 0.08;

export const gripperSchema = z.strictObject({
  open: z.number(),
  closed: z.number(),
  squeeze: positive
    .optional()
    .describe("How far past a stalled jaw its command may stay, in rad or m. By default 8% of its travel."),
  gentle: z.boolean().optional().describe("Keep to `squeeze` while closing too, which slows the closing."),
});
export type GripperSettings = z.output<typeof gripperSchema>;

export function squeezeOf({ open, closed, squeeze }: GripperSettings): number {
  return squeeze ?? SQUEEZE_SHARE * Math.abs(open - closed);
}
