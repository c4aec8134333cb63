import { z } from "zod";
import { name, nonNegative, placement, positive, vec3 } from "./values.ts";

const sizeM = z.tuple([positive, positive, positive]).describe("Full side lengths.");
const round = { radiusM: positive, lengthM: positive };

const shaped = <Extra extends z.ZodRawShape>(extra: Extra) =>
  [
    z.strictObject({ shape: z.literal("box"), sizeM, ...extra }),
    z.strictObject({ shape: z.literal("cylinder"), ...round, ...extra }),
    z.strictObject({ shape: z.literal("sphere"), radiusM: positive, ...extra }),
  ] as const;

const obstacle = { ...placement, keepOut: z.boolean().default(false) };
export const obstacleSchema = z.discriminatedUnion("shape", [
  z.strictObject({ shape: z.literal("plane"), ...obstacle }),
  ...shaped(obstacle),
]);

const partSchema = z.discriminatedUnion(
  "shape",
  shaped({
    grasp: z.strictObject(placement).prefault({}).describe("The tool's pose in the part's frame."),
    massKg: nonNegative.default(0).describe("Its weight is taken out of the wrench while a card holds it."),
    maxAgeMs: positive.default(200).describe("How long a sighting counts as evidence."),
  }),
);

export const worldSchema = z.strictObject({
  clearanceM: nonNegative.default(0.01),
  selfClearanceM: nonNegative.default(0.002),
  workspace: z.strictObject({ minM: vec3, maxM: vec3 }).optional().describe("A box for the tool point."),
  obstacles: z.record(name, obstacleSchema).default({}),
  frames: z.record(name, z.strictObject(placement)).default({}).describe("Named poses."),
  parts: z.record(name, partSchema).default({}).describe("Things to be seen and gripped."),
});

export type ShapeSettings = z.output<typeof obstacleSchema> | z.output<typeof partSchema>;
