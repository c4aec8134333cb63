import { z } from "zod";
import { name, nonNegative, positive } from "./values.ts";
import { obstacleSchema } from "./world.ts";

const holeSchema = z.strictObject({
  fixture: z.string().describe("A mocap body of the scene, with the box sites `block` and `bore`."),
  part: name.describe("The box-shaped part that goes into it."),
  plug: z
    .string()
    .optional()
    .describe("A mocap body, with its origin on its top face, that can fill the hole."),
});

const surfaceSchema = z.strictObject({
  body: z.string().describe("A mocap body of the scene, whose z axis is the normal."),
  errorM: nonNegative.default(0).describe("How far it may lie above or below its place in the scene."),
  errorRad: nonNegative.max(1).default(0).describe("How far it may be tilted from there."),
});

const wheelsSchema = z.strictObject({
  joints: z.tuple([z.string(), z.string(), z.string()]).describe("The scene's joints for x, y and yaw."),
  wheels: z.tuple([z.string(), z.string()]).describe("The wheels' joints, each with a <velocity> actuator."),
});

const arrivalErrorSchema = z.strictObject({
  distanceM: nonNegative.default(0).describe("How far from its goal the base may arrive."),
  yawRad: nonNegative.default(0).describe("How far it may then be turned."),
  realignShare: nonNegative.max(1).default(0.1).describe("The share of both that a realignment has."),
});

const deliverySchema = z.strictObject({
  part: name.describe("The box-shaped part to deliver."),
  region: z.string().describe("An upright box site of the scene, in which the part should come to lie."),
  lookAlike: z.string().optional().describe("A mocap body that looks like the part, kept out of sight."),
});

const servoSchema = z.strictObject({
  lagMs: nonNegative.max(1000).default(0).describe("The time constant with which it follows its command."),
  sag: nonNegative.max(0.5).default(0).describe("How far a loaded arm joint droops, in rad."),
  calibrationError: nonNegative.max(0.5).default(0).describe("How far each arm joint misreads, in rad."),
});

const wrenchSchema = z.strictObject({
  delayMs: nonNegative.max(1000).default(2).describe("How late each sample comes. Its stamp shows that."),
  noiseN: positive.max(100).default(0.1).describe("The deviation of each force's noise."),
  biasN: nonNegative.max(100).default(1).describe("The deviation of each force's bias, drawn per seed."),
});

export const simulationSchema = z.strictObject({
  startAt: z.array(z.number()).optional().describe("Where the arm is at first. By default robot.home."),
  servo: servoSchema.optional().describe("The faults of a cheap servo."),
  wrench: wrenchSchema.prefault({}).describe("The flaws of the wrench sensor."),
  obstacles: z.record(name, obstacleSchema).optional().describe("Solids that the guard knows nothing of."),
  scene: z.string().optional().describe("An MJCF scene that includes the robot, relative to the cell file."),
  hole: holeSchema.optional().describe("What an insertion is judged by."),
  base: wheelsSchema.optional().describe("The scene's differential drive."),
  arrivalError: arrivalErrorSchema.prefault({}).describe("The built-in navigator's, by seed."),
  delivery: deliverySchema.optional().describe("What a mission is judged by, and its perception looks at."),
  surface: surfaceSchema.optional().describe("What a tool presses on."),
  surfaceStiffnessNPerM: positive
    .max(1e7)
    .optional()
    .describe("Of each point of contact with the surface, or the hole's fixture. By default the scene's."),
  holeErrorM: nonNegative.default(0).describe("How far the hole may lie from its place in the scene."),
  holeErrorRad: nonNegative
    .max(0.5)
    .default(0)
    .describe("How far the hole may be tilted, and how far turned."),
  holeBlockedShare: nonNegative.max(1).default(0).describe("The share of seeds with something in the bore."),
  holeMissingShare: nonNegative.max(1).default(0).describe("The share of seeds whose fixture has no hole."),
  partErrorM: nonNegative.default(0).describe("How far each part may start from its place in the scene."),
});
