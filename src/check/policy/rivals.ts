import type { DeclaredActions } from "../../../actors/cell/actions.ts";
import { orderSeen } from "../../../actors/contract/causes.ts";
import { type JointSlot, Layout } from "../../../actors/contract/layout.ts";
import { namesInOrder } from "../contract-fix.ts";

/** A reading explains a reply if its first action is this near, in rad over all the arm's joints. */
const EXPLAINS_RAD = 0.35;
/** It is clearly the better one if the other misses by this many times as much, and this much more. */
const CLEARLY = { times: 2, moreRad: 0.2 };

/** A reply, and where the arm was said to stand. */
export interface Sample {
  readonly pose: readonly number[];
  readonly actions: Float64Array;
}

/** Another way to read the actions than the cell's. */
export interface Rival {
  /** Ends the sentence "The actions are ...". */
  readonly claim: string;
  readonly keys: DeclaredActions;
}

interface Fit {
  readonly miss: number;
  /** A reading that shrinks any reply to nothing comes near a pose that is near zero, and that shows nothing. */
  readonly isTelling: boolean;
}

const UNIT_RIVALS: readonly Rival[] = [
  { claim: "in degrees", keys: { unit: "deg", range: undefined } },
  { claim: "in radians", keys: { unit: "rad", range: undefined } },
  { claim: "normalised to ±1", keys: { range: [-1, 1] } },
  { claim: "normalised to ±100", keys: { range: [-100, 100] } },
];

export function armOf({ joints }: Layout): JointSlot[] {
  return joints.filter(({ isGripper }) => !isGripper);
}

/** In order of preference. Any small numbers pass as steps, so "relative" is last, and steps have no rival unit. */
function rivalsOf(layout: Layout, samples: readonly Sample[]): Rival[] {
  const arm = armOf(layout);
  if (arm.some(({ channel }) => channel.anchor !== "absolute"))
    return [{ claim: "absolute", keys: { anchor: "absolute" } }];
  const orders = samples.flatMap(({ actions, pose }): Rival[] => {
    const order = orderSeen(arm, actions, pose);
    if (!order) return [];
    return [{ claim: `in the order ${order.join(", ")}`, keys: { names: namesInOrder(layout, order) } }];
  });
  return [...UNIT_RIVALS, ...orders, { claim: "relative to the state", keys: { anchor: "observed" } }];
}

/** Where the first action leads, against the state, and against the start for a policy that heads there from anywhere. */
function fitOf(layout: Layout, { pose, actions }: Sample, start: readonly number[]): Fit {
  const arm = armOf(layout);
  const target = arm.map(
    ({ channel, column, joint }) =>
      (channel.anchor === "absolute" ? 0 : pose[joint]) + channel.read(actions[column]),
  );
  const [fromState, fromStart] = [pose, start].map((expected): Fit => {
    const miss = Math.hypot(...arm.map(({ joint }, at) => target[at] - expected[joint]));
    return { miss, isTelling: miss < Math.hypot(...arm.map(({ joint }) => expected[joint])) / 2 };
  });
  return fromState.miss <= fromStart.miss ? fromState : fromStart;
}

function beats({ miss }: Fit, { miss: other }: Fit): boolean {
  return miss < EXPLAINS_RAD && other > CLEARLY.times * miss + CLEARLY.moreRad;
}

/**
 * The reading that beats the cell's at the start, which is the first sample, or at every other pose, and that loses
 * to it nowhere. A reply that neither explains counts for nothing: the policy may never have seen such a pose.
 */
export function betterReading(layout: Layout, samples: readonly Sample[]): Rival | null {
  const fitsOf = (reading: Layout): Fit[] => samples.map((sample) => fitOf(reading, sample, samples[0].pose));
  const declared = fitsOf(layout);
  const isBetter = ({ keys }: Rival): boolean => {
    const fits = fitsOf(new Layout(layout.body, { ...layout.contract, ...keys } as Layout["contract"]));
    const [atStart, ...elsewhere] = fits.map((fit, at) => fit.isTelling && beats(fit, declared[at]));
    if (fits.some((fit, at) => beats(declared[at], fit))) return false;
    return atStart || (elsewhere.length > 1 && elsewhere.every(Boolean));
  };
  return rivalsOf(layout, samples).find(isBetter) ?? null;
}
