import { z } from "zod";
import { name, placement, positive, vec3 } from "./values.ts";
import { obstacleSchema } from "./world.ts";

const stowSchema = z.strictObject({
  joints: z
    .array(z.number())
    .describe("The pose in which the arm travels. Grippers' entries are not judged."),
  toleranceRad: positive.default(0.03),
  payload: z
    .strictObject({ minM: vec3, maxM: vec3 })
    .describe("The box, in the base's frame, that a held part must lie in."),
});

export const baseSchema = z.strictObject({
  armAt: z.strictObject(placement).describe("Where the arm's base frame is, in the base's."),
  speedMps: positive,
  extendedSpeedMps: positive.describe("The cap on every route while the arm is out of its stow pose."),
  yawRateRadps: positive,
  accelerationMps2: positive,
  yawAccelerationRadps2: positive,
  stillBelowMps: positive.default(0.003).describe("Slower than this, the base is at rest."),
  stillBelowRadps: positive.default(0.005),
  slipM: positive.default(0.003).describe("A base that moves farther than this under the arm stops it."),
  slipRad: positive.default(0.01),
  body: z.record(name, obstacleSchema).default({}).describe("Obstacles that the base carries, in its frame."),
  stow: stowSchema,
});
export type BaseSettings = z.output<typeof baseSchema>;
