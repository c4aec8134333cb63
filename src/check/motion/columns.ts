import { z } from "zod";
import { UNITS } from "../../../actors/contract/channel.ts";
import type { JointSlot, Layout } from "../../../actors/contract/layout.ts";
import { IGNORED, jointNamed } from "../../../actors/contract/names.ts";
import { InputError } from "../../errors.ts";

/** No arm is at this many radians, and none stays within this many degrees of zero for a whole episode. */
const MANY_RAD = 6.5;
/** How far past its range a joint may be measured before the units are in doubt, as a share of that range. */
const STRAY_SHARE = 0.5;

const names = z.array(z.string().max(100));
/** Older datasets group the names, as `{ motors: [...] }`. */
export const featureSchema = z.object({
  shape: z.tuple([z.int().positive()]),
  names: z
    .union([names, z.record(z.string(), names).transform((groups) => Object.values(groups).flat())])
    .nullish(),
});
export type Feature = z.output<typeof featureSchema>;

/** Where each of the contract's columns is in a feature. By name, or in order if the dataset names none. */
export function columnsIn(
  feature: Feature,
  wanted: readonly string[],
  layout: Layout,
  place: string,
): number[] {
  const [width] = feature.shape;
  const given = feature.names?.length === width ? feature.names : null;
  if (!given && width === wanted.length) return wanted.map((_, column) => column);
  const meaning = (name: string): string => jointNamed(layout.body.robot, layout.contract, name) ?? name;
  const columns = wanted.map((name) => given?.findIndex((other) => meaning(other) === meaning(name)) ?? -1);
  const missing = wanted.filter((name, at) => name !== IGNORED && columns[at] < 0);
  if (missing.length === 0) return columns;
  const found = given ? `is named ${JSON.stringify(given)}` : `has ${width} numbers with no names`;
  throw new InputError(
    `${place} ${found}, and the cell needs ${missing.join(", ")}. List the dataset's names in actions.names, and give each one's joint as actions.dimensions.NAME.joint.`,
  );
}

/** A state's number in SI units: the inverse of what the policy is shown. */
export function positionOf({ channel }: JointSlot, value: number): number {
  return (value - channel.observe(0)) / (channel.observe(1) - channel.observe(0));
}

/** Why an episode's states cannot be in the contract's units. `states` hold one number for each of `slots`. */
export function unitMisfit(
  layout: Layout,
  slots: readonly JointSlot[],
  states: readonly number[][],
): string | null {
  const arm = slots.flatMap((slot, at) =>
    slot.isGripper ? [] : { slot, values: states.map((row) => row[at]) },
  );
  const hinges = arm.filter(({ slot }) => slot.channel.quantity === "angle");
  const isSmall = hinges.every(({ values }) => values.every((value) => Math.abs(value) < MANY_RAD));
  const isFine = ({ slot }: (typeof arm)[number]): boolean =>
    Math.abs(positionOf(slot, 1) - positionOf(slot, 0)) < 3 * UNITS.deg.si;
  if (isSmall && hinges.length > 0 && hinges.every(isFine))
    return `no angle is over ${MANY_RAD}, and the cell reads degrees or a range. Is it in radians? Set actions.unit to rad.`;
  for (const { slot, values } of arm) {
    const { name, lower, upper } = layout.body.model.joints[slot.joint];
    const [low, high] = [lower ?? -5 * MANY_RAD, upper ?? 5 * MANY_RAD];
    const isFarOut = (value: number): boolean =>
      Math.abs(positionOf(slot, value) - (low + high) / 2) > (0.5 + STRAY_SHARE) * (high - low);
    const value = values.find(isFarOut);
    if (value === undefined) continue;
    const fix =
      isSmall || hinges.some(isFine)
        ? "Check the sign, offset and range under actions."
        : "Is it in degrees? Set actions.unit to deg, or actions.range if it is normalised.";
    return `${name} is ${value}, far outside its range as the cell reads it. ${fix}`;
  }
  return null;
}
