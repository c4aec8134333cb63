import type { CellSettings } from "../../actors/cell/cell.ts";
import type { ModelJoint } from "../../actors/geometry/model.ts";
import type { StatedLimits } from "../model/urdf/joint.ts";

export type JointSettings = CellSettings["robot"]["joints"][string];

/** In rad or m. A stated velocity above `plausible` is an exporter's placeholder. */
const GUESSES = {
  hinge: { travel: 6.2831, velocity: 3, plausible: 2 * Math.PI, sag: 0.06 },
  slide: { travel: 0.5, velocity: 0.2, plausible: 2, sag: 0.002 },
};
/** How long a joint takes to reach its velocity, and its acceleration. */
const SPEED_UP_S = { arm: 0.2, gripper: 0.1 };
const RAMP_S = 0.02;

export function rounded(value: number): number {
  return Number(value.toPrecision(4));
}

/** The model's range, with its ends rounded inwards. A joint without one gets a turn each way. */
export function rangeOf({ kind, lower, upper }: ModelJoint): { lower: number; upper: number } {
  const { travel } = GUESSES[kind];
  if (lower === null || upper === null) return { lower: -travel, upper: travel };
  return {
    lower: Math.max(lower, Math.ceil(lower * 1e4) / 1e4),
    upper: Math.min(upper, Math.floor(upper * 1e4) / 1e4),
  };
}

/** The joint with its range cut to the soft limits. */
export function softened(file: string, joint: ModelJoint, stated: StatedLimits): ModelJoint {
  const hard = rangeOf(joint);
  if (stated.lower <= hard.lower && stated.upper >= hard.upper) return joint;
  const [lower, upper] = [Math.max(hard.lower, stated.lower), Math.min(hard.upper, stated.upper)];
  if (lower < upper) return { ...joint, lower, upper };
  throw new Error(
    `${file}: the soft limits of the joint "${joint.name}" leave it no range. Correct its <safety_controller>.`,
  );
}

/** A stated acceleration or jerk counts where it is no higher than the guess. */
export function limitsFor(joint: ModelJoint, stated: StatedLimits, isGripper: boolean): JointSettings {
  const guess = GUESSES[joint.kind];
  const velocity = stated.velocity <= guess.plausible ? stated.velocity : guess.velocity;
  const acceleration = Math.min(
    stated.acceleration,
    rounded(velocity / SPEED_UP_S[isGripper ? "gripper" : "arm"]),
  );
  const rates = { velocity, acceleration, jerk: Math.min(stated.jerk, rounded(acceleration / RAMP_S)) };
  const isEndless = joint.lower === null;
  const range = rangeOf(joint);
  return {
    ...(isEndless ? range : {}),
    ...(stated.lower > range.lower && { lower: stated.lower }),
    ...(stated.upper < range.upper && { upper: stated.upper }),
    ...rates,
    sag: guess.sag,
    assumed: [
      ...(isEndless && stated.lower < range.lower ? (["lower"] as const) : []),
      ...(isEndless && stated.upper > range.upper ? (["upper"] as const) : []),
      ...(["velocity", "acceleration", "jerk"] as const).filter((key) => rates[key] !== stated[key]),
    ],
  };
}
