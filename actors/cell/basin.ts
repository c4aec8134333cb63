import { z } from "zod";
import { touchSchema } from "./skill.ts";
import { name, nonNegative, placement, positive, vec3 } from "./values.ts";

const viewAngle = positive
  .refine(
    (rad) => rad < Math.PI,
    "a field of view is below π. Is this in degrees? Give radians: 60° is 1.05.",
  )
  .meta({ exclusiveMaximum: Math.PI });

const cameraSchema = z.strictObject({
  ...placement,
  fovRad: z.tuple([viewAngle, viewAngle]).describe("The full field of view: across, then up and down."),
  rangeM: z.tuple([nonNegative, positive]).default([0.1, 2]).describe("The nearest and farthest it sees."),
});

const panSchema = z.strictObject({
  joint: z.string(),
  limitRad: positive.describe("How far from zero, either way, it may be at a station's target."),
});

const gridSchema = z.strictObject({
  stepM: z.number().min(0.005).default(0.02),
  stepRad: z.number().min(0.01).default(0.05),
});

export const basinSchema = z.strictObject({
  camera: cameraSchema.describe("In the base's frame. It looks along its x axis, with z up."),
  pan: panSchema.optional().describe("Without it, only the joints' own ranges count."),
  grid: gridSchema.prefault({}),
});
export type BasinSettings = z.output<typeof basinSchema>;

/** What a station says of the arm's work there. */
export const stationReach = {
  approachM: vec3
    .default([0, 0, 0.08])
    .describe("Where the straight way in starts, from the target, in the map."),
  touch: z.array(touchSchema).default([]).describe("As a card's, for the way in."),
  holding: name.optional().describe("The part in the gripper on the way in."),
};
