import type { ModelJoint } from "../../actors/geometry/model.ts";
import { Listener } from "../check/robot/listener.ts";
import { sample } from "../check/robot/sample.ts";
import type { Hello } from "../remote/messages.ts";
import { type JointSettings, rangeOf } from "./limits.ts";

const PROBE_HZ = 200;
/** Even a fast driver starts low, where a computer that is not real-time still answers in time. */
const RATES_HZ = [50, 30, 15, 5];
/** Each period must hold a write as well as a read. */
const READS_A_PERIOD = 2;

export type DriverJoint = Hello["joints"][number];

/** What a running bridge says of its robot. */
export interface Bridged extends Pick<Hello, "device" | "joints" | "cameras" | "unchecked"> {
  readonly rateHz: number;
}

export async function hearBridge(url: string): Promise<Bridged> {
  const listener = await Listener.open(url);
  const names = listener.hello.joints.map(({ name }) => name);
  const { readingsHz } = await sample(listener, names, PROBE_HZ);
  const rateHz = RATES_HZ.find((rate) => READS_A_PERIOD * rate <= readingsHz) ?? Math.min(...RATES_HZ);
  return { ...listener.hello, rateHz };
}

/** By name, then by the end of the name, as in `arm_gripper`. If no name fits at all, by their order. */
export function matchJoints(model: readonly ModelJoint[], { device, joints }: Bridged): DriverJoint[] {
  const matches = model.map(({ name }) => {
    const alike = joints.filter((joint) => joint.name.endsWith(`_${name}`));
    return joints.find((joint) => joint.name === name) ?? (alike.length === 1 ? alike[0] : undefined);
  });
  if (matches.every((match) => match !== undefined)) return matches;
  if (matches.every((match) => match === undefined) && joints.length === model.length) return joints;
  const listed = (some: readonly { name: string }[]): string => some.map(({ name }) => name).join(", ");
  throw new Error(
    `${device} has the joints ${listed(joints)}, and the model ${listed(model)}. Give this robot's model, or leave out --bridge and write each joint's \`driver\` yourself.`,
  );
}

/** The driver's range where it is narrower than the model's. No driver says how its zero lies in a model. */
export function drivenSettings(joint: ModelJoint, driven: DriverJoint): Partial<JointSettings> {
  const name = driven.name === joint.name ? {} : { name: driven.name };
  const driver = { ...name, sign: 1, offset: 0, assumed: true } as const;
  if (driven.unit === "percent") return { driver };
  const scale = driven.unit === "deg" ? Math.PI / 180 : 1;
  const own = rangeOf(joint);
  // Rounded outwards, so that an arm that rests on an end stop is in its range.
  const lower = Math.floor((driven.lower ?? -Infinity) * scale * 1e4) / 1e4;
  const upper = Math.ceil((driven.upper ?? Infinity) * scale * 1e4) / 1e4;
  return { ...(lower > own.lower && { lower }), ...(upper < own.upper && { upper }), driver };
}
