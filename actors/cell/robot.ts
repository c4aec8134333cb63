import { z } from "zod";
import { gripperSchema } from "./gripper.ts";
import { nonNegative, positive, vec3 } from "./values.ts";

const COMMAND_KINDS = ["position", "velocity", "torque"] as const;
export type CommandKind = (typeof COMMAND_KINDS)[number];

const driverSchema = z.strictObject({
  name: z.string().optional().describe("The driver's name for it. By default the cell's."),
  sign: z.literal([1, -1]).default(1).describe("-1 where the driver counts the other way."),
  offset: z.number().default(0).describe("Added to the driver's value after its sign, in rad or m."),
  assumed: z
    .boolean()
    .optional()
    .describe("The name, sign and offset are guesses. Remove this once confirmed."),
});

const jointSchema = z.strictObject({
  lower: z.number().optional().describe("In rad or m. By default the model's."),
  upper: z.number().optional().describe("In rad or m. By default the model's."),
  velocity: positive,
  acceleration: positive,
  jerk: positive,
  sag: nonNegative.default(0).describe("How far the joint may rest from its command, in rad or m."),
  assumed: z
    .array(z.enum(["lower", "upper", "velocity", "acceleration", "jerk"]))
    .optional()
    .describe("Limits that are guesses. Remove each once it is confirmed."),
  wraps: z.boolean().optional().describe("Its encoder rolls over after a full turn."),
  torque: positive.optional().describe("Under torque commands: the most that is sent, in N·m or N."),
  torqueRate: positive.optional().describe("Under torque commands: its fastest change, per second."),
  stiffness: positive.optional().describe("Under torque commands: the joint servo's, per rad or m."),
  damping: positive.optional().describe("Under torque commands: the joint servo's, per rad/s or m/s."),
  gripper: gripperSchema.optional().describe("Makes this joint a gripper, with these two positions."),
  driver: driverSchema.optional().describe("How a bridge's driver names and counts this joint."),
});

const payloadSchema = z.strictObject({
  massKg: nonNegative,
  atM: vec3.default([0, 0, 0]).describe("Its centre of mass, in the tool's frame."),
});

export const robotSchema = z.strictObject({
  model: z.string().describe("The robot's URDF or MJCF, relative to the cell file."),
  tool: z.string().describe("The link or site that is the tool frame."),
  otherTools: z.array(z.string()).optional().describe("The tool frames of any other arms."),
  rateHz: z.number().min(5).max(2000).default(1000).describe("Commands a second."),
  lockstep: z
    .boolean()
    .optional()
    .describe("The robot is a simulator with reset and step, and each action makes one step."),
  commands: z
    .array(z.enum(COMMAND_KINDS))
    .min(1)
    .default(["position"])
    .describe("The kinds of command that the driver can take, the preferred one first."),
  compensatesGravity: z
    .boolean()
    .optional()
    .describe("Under torque commands: whether the driver adds the torque that carries the arm's weight."),
  speedFilterMs: nonNegative
    .max(20)
    .optional()
    .describe("Under torque commands: smooths the speed that is taken from the encoders' steps."),
  gravityMps2: vec3.default([0, 0, -9.81]).describe("Gravity in the base frame: how the arm is mounted."),
  payload: payloadSchema.optional().describe("All that hangs beyond the wrist sensor."),
  joints: z.record(z.string(), jointSchema).describe("The commanded joints, in order, with their limits."),
  home: z.array(z.number()).describe("A collision-free pose, where a simulation starts."),
  rest: z
    .array(z.number())
    .optional()
    .describe("A taught pose that is allowed even where the model says no."),
  mayTouch: z
    .array(z.tuple([z.string(), z.string()]))
    .default([])
    .describe("Links that touch by design."),
  hasWrench: z.boolean().default(false).describe("Whether the robot reports a wrench at the tool."),
  toolSpeedMps: positive.default(2),
  lagMs: nonNegative.max(1000).default(50).describe("How far the servos may trail their commands."),
  maxFollowingError: positive.default(0.1).describe("Beyond lag and sag, the arm counts as displaced."),
  collisionError: positive
    .optional()
    .describe("The same, and tighter, wherever the arm should touch nothing."),
  stillTolerance: positive.default(0.002).describe("Joints that move less than this are at rest."),
  maxStateAgeMs: positive.default(200),
  startTimeoutS: positive.default(10).describe("How long to wait for the first valid state."),
  leaseTtlMs: positive.default(250).describe("How long a lease lives without a command."),
  maxLateMs: positive
    .optional()
    .describe("How long a bridge waits for a command before it brakes. By default a period, or 20 ms."),
  ackTimeoutMs: positive.default(500),
  calibrationEpoch: z.int().nonnegative().default(0).describe("Raise it whenever the robot is recalibrated."),
});
