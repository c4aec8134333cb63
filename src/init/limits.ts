import type { CellSettings } from "../../actors/cell/cell.ts";
import type { ModelJoint } from "../../actors/geometry/model.ts";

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

/** No description states acceleration or jerk, so those are always assumed. */
export function limitsFor(joint: ModelJoint, stated: number | undefined, isGripper: boolean): JointSettings {
  const guess = GUESSES[joint.kind];
  const isStated = stated !== undefined && stated > 0 && stated <= guess.plausible;
  const velocity = isStated ? stated : guess.velocity;
  const acceleration = rounded(velocity / SPEED_UP_S[isGripper ? "gripper" : "arm"]);
  const isEndless = joint.lower === null;
  return {
    ...(isEndless ? rangeOf(joint) : {}),
    velocity,
    acceleration,
    jerk: rounded(acceleration / RAMP_S),
    sag: guess.sag,
    assumed: [
      ...(isEndless ? (["lower", "upper"] as const) : []),
      ...(isStated ? [] : (["velocity"] as const)),
      "acceleration",
      "jerk",
    ],
  };
}
