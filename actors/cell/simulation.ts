import { z } from "zod";
import { name, nonNegative } from "./values.ts";

const holeSchema = z.strictObject({
  fixture: z.string().describe("A mocap body of the scene, with the box sites `block` and `bore`."),
  part: name.describe("The box-shaped part that goes into it."),
});

export const simulationSchema = z.strictObject({
  scene: z.string().optional().describe("An MJCF scene that includes the robot, relative to the cell file."),
  hole: holeSchema.optional().describe("What an insertion is judged by."),
  holeErrorM: nonNegative.default(0).describe("How far the hole may lie from its place in the scene."),
  partErrorM: nonNegative.default(0).describe("How far each part may start from its place in the scene."),
});
