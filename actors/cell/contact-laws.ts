import { z } from "zod";
import { name, nonNegative, positive, vec3 } from "./values.ts";

// No gain or limit has a default: one that suits one robot can break another.

const perAxis = z
  .union([positive, z.tuple([positive, positive, positive])])
  .describe("One number, or one for each axis of the law's frame.");
export type PerAxis = z.output<typeof perAxis>;

const frame = name.default("base").describe("`base`, `tool`, or one of world.frames.");

const demandSchema = z.strictObject({
  maxForceN: positive.describe("The most that a card or a policy may ask the tool to exert."),
  maxTorqueNm: positive,
  forceRateNPerS: positive.describe("How fast that may change, also across a change of mode."),
  torqueRateNmPerS: positive,
  stiffnessRatePerS: positive.describe("The share of the cell's stiffness that may come or go in a second."),
});
export type DemandBounds = z.output<typeof demandSchema>;

const admittanceSchema = z.strictObject({
  frame,
  linear: z.strictObject({
    massKg: perAxis,
    dampingNsPerM: perAxis,
    stiffnessNPerM: perAxis,
    maxOffsetM: positive.describe("How far the tool may yield from its reference."),
    maxSpeedMps: positive.describe("How fast it may yield."),
    maxAccelerationMps2: positive,
  }),
  angular: z.strictObject({
    inertiaKgM2: perAxis,
    dampingNmsPerRad: perAxis,
    stiffnessNmPerRad: perAxis,
    maxOffsetRad: positive,
    maxSpeedRadps: positive,
    maxAccelerationRadps2: positive,
  }),
  maxStoredJ: positive.describe("The most energy that its spring and mass may hold."),
});
export type AdmittanceGains = z.output<typeof admittanceSchema>;

const impedanceSchema = z.strictObject({
  frame,
  linear: z.strictObject({
    stiffnessNPerM: perAxis,
    dampingNsPerM: perAxis,
    maxOffsetM: positive.describe("Further than this from its reference, the law counts as saturated."),
    maxForceN: positive.describe("The most that the law commands."),
    maxRateNPerS: positive,
  }),
  angular: z.strictObject({
    stiffnessNmPerRad: perAxis,
    dampingNmsPerRad: perAxis,
    maxOffsetRad: positive,
    maxTorqueNm: positive,
    maxRateNmPerS: positive,
  }),
  nullSpace: z
    .strictObject({ stiffnessNmPerRad: positive, dampingNmsPerRad: positive })
    .optional()
    .describe("Holds the posture of an arm with more than six joints."),
});
export type ImpedanceGains = z.output<typeof impedanceSchema>;

const forceSchema = z.strictObject({
  integralPerS: nonNegative.describe("How fast a lasting error is taken up."),
  linear: z.strictObject({
    dampingNsPerM: positive.describe("Along the axis. The tool approaches at the force over this."),
    maxCorrectionN: positive.describe("The most that the integrator adds."),
  }),
  angular: z
    .strictObject({ dampingNmsPerRad: positive, maxCorrectionNm: positive })
    .optional()
    .describe("For cards that press with a torque."),
});
export type ForceGains = z.output<typeof forceSchema>;

const hybridSchema = z.strictObject({
  refineOverM: positive.describe("The length of sliding over which the normal is averaged."),
  maxTiltRad: positive.max(1).describe("How far the measured normal may lie from the declared one."),
});
export type HybridGains = z.output<typeof hybridSchema>;

/** A cell gives those that its cards use. */
export const lawSections = {
  demand: demandSchema.optional(),
  admittance: admittanceSchema.optional(),
  impedance: impedanceSchema.optional(),
  force: forceSchema.optional(),
  hybrid: hybridSchema.optional(),
};

export const pressSchema = z.strictObject({
  frame,
  direction: vec3.describe("In that frame, the way the tool pushes: into the surface, against its normal."),
  forceN: positive,
  torqueNm: z.number().optional().describe("About the same axis. Without it, that turn stays a spring."),
  rampMs: positive.describe("How long the force takes to rise from nothing."),
  toleranceN: positive.describe("How near its target the force must be for `forceHeld`."),
  settledAfterMs: positive.describe("And for how long."),
});
export type Press = z.output<typeof pressSchema>;
