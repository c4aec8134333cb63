import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { commandKindOf } from "../../actors/cell/command-kind.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { resolveWorld } from "../../actors/cell/resolve-world.ts";
import { nonNegative, vec3 } from "../../actors/cell/values.ts";
import { brief } from "../../actors/numbers.ts";

const RATES = ["velocity", "acceleration", "jerk", "torque", "torqueRate"] as const;

const BASE_RATES = [
  "speedMps",
  "extendedSpeedMps",
  "yawRateRadps",
  "accelerationMps2",
  "yawAccelerationRadps2",
] as const;
const baseRatesSchema = z.record(z.enum(BASE_RATES), nonNegative);

const jointSchema = z.strictObject({
  name: z.string(),
  lower: z.number(),
  upper: z.number(),
  velocity: nonNegative,
  acceleration: nonNegative,
  jerk: nonNegative,
  /** Without these, the joint may be sent no torque. */
  torque: nonNegative.optional(),
  torqueRate: nonNegative.optional(),
});

export const envelopeSchema = z.strictObject({
  joints: z.array(jointSchema),
  toolSpeedMps: nonNegative,
  /** Null where nothing bounds it. */
  workspace: z.strictObject({ minM: vec3, maxM: vec3 }).nullable(),
  maxForceN: nonNegative.nullable(),
  /** Without it, no base may be driven. */
  base: baseRatesSchema.optional(),
});

/** The outer bounds of a trial. The gate enforces the cell's limits, so those must lie inside. */
export type Envelope = z.output<typeof envelopeSchema>;

/** The skill's limits, with each joint's range widened by `margin`. */
export function envelopeFor(cell: Cell, skillName: string, margin = 0): Envelope {
  const { limits, contact, robot, base } = cell;
  const skill = cell.skills[skillName];
  const box = resolveWorld(cell, skill.workspace).workspace;
  const byTorque = commandKindOf(cell, resolveSkill(cell, skillName)) === "torque";
  return {
    joints: limits.joints.map((name, joint) => ({
      name,
      lower: limits.lower[joint] - margin,
      upper: limits.upper[joint] + margin,
      velocity: limits.velocity[joint],
      acceleration: limits.acceleration[joint],
      jerk: limits.jerk[joint],
      ...(byTorque &&
        !limits.isGripper[joint] && {
          torque: robot.joints[name].torque,
          torqueRate: robot.joints[name].torqueRate,
        }),
    })),
    toolSpeedMps: robot.toolSpeedMps,
    workspace: box && { minM: [...box.min], maxM: [...box.max] },
    maxForceN: contact ? Math.min(contact.maxForceN, skill.maxForceN ?? Infinity) : null,
    ...(base && {
      base: baseRatesSchema.parse(Object.fromEntries(BASE_RATES.map((rate) => [rate, base[rate]]))),
    }),
  };
}

/** The names of the bounds in which `inner` goes beyond `outer`. */
export function excesses(inner: Envelope, outer: Envelope): string[] {
  const ofJoints = inner.joints.flatMap((joint) => {
    const bounds = outer.joints.find(({ name }) => name === joint.name);
    if (!bounds) return [joint.name];
    const range = joint.lower < bounds.lower || joint.upper > bounds.upper ? ["range"] : [];
    return [...range, ...RATES.filter((rate) => (joint[rate] ?? 0) > (bounds[rate] ?? 0))].map(
      (what) => `${joint.name} ${what}`,
    );
  });
  const [box, outerBox] = [inner.workspace, outer.workspace];
  const leavesBox =
    outerBox &&
    (!box ||
      [0, 1, 2].some((axis) => box.minM[axis] < outerBox.minM[axis] || box.maxM[axis] > outerBox.maxM[axis]));
  return [
    ...ofJoints,
    ...BASE_RATES.filter((rate) => (inner.base?.[rate] ?? 0) > (outer.base?.[rate] ?? 0)).map(
      (rate) => `base.${rate}`,
    ),
    ...(inner.toolSpeedMps > outer.toolSpeedMps ? ["tool speed"] : []),
    ...(leavesBox ? ["workspace"] : []),
    ...((inner.maxForceN ?? Infinity) > (outer.maxForceN ?? Infinity) ? ["force"] : []),
  ];
}

/** Why a run may not begin at this pose, which would become its first command. */
export function startOutside({ joints }: Envelope, q: readonly number[]): string | null {
  const index = joints.findIndex(({ lower, upper }, joint) => q[joint] < lower || q[joint] > upper);
  if (index < 0) return null;
  const { name, lower, upper } = joints[index];
  return `${name} is at ${brief(q[index])}, outside the trial card's ${brief(lower)} to ${brief(upper)}: move it in by hand, or sign with --margin`;
}
