import { z } from "zod";
import { placement, positive } from "./values.ts";

const sensorSchema = z.strictObject({
  ...placement,
  sign: z
    .literal([1, -1])
    .default(1)
    .describe("1 if it reads the world's wrench on the tool, -1 for the reverse."),
  readsWeight: z
    .boolean()
    .default(true)
    .describe("False if the driver has already taken the tool's weight out."),
  rateHz: positive.optional().describe("Its samples a second. By default the best rate seen in the run."),
  rangeN: positive.optional().describe("The force at which an axis clips."),
  rangeNm: positive.optional().describe("The torque at which an axis clips."),
});

export const wrenchSchema = z.strictObject({
  maxAgeMs: positive.describe("A wrench that is older, or unchanged for longer, is stale."),
  filterMs: positive.describe("The time constant of the low-pass filter."),
  tareMs: positive.describe("How much of the recent wrench is averaged as bias."),
  maxBiasN: positive.optional().describe("The most force that is taken for bias and drift."),
  sensor: sensorSchema
    .prefault({})
    .describe("The point and axes of the robot's wrench, in the tool's frame."),
});

export const monitorSchema = z.strictObject({
  maxDroppedShare: positive.max(1).default(0.5).describe("Of the recent samples, the most that may be lost."),
  maxSaturatedMs: positive.default(300).describe("How long the controller may stay at a bound."),
  maxSwingN: positive.optional().describe("A force that keeps swinging by more than this rings."),
  maxUnexplainedJ: positive
    .optional()
    .describe("This much energy adds damping. As much again means retreat."),
  dampingScale: z.number().min(1).max(10).default(2).describe("What the damping is then multiplied by."),
});
