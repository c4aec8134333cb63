import type { ActionContract, Scaling } from "../cell/actions.ts";

export type Anchor = ActionContract["anchor"];
export type Quantity = "angle" | "length" | "ratio" | "force" | "torque";

export const UNITS = {
  rad: { quantity: "angle", si: 1 },
  deg: { quantity: "angle", si: Math.PI / 180 },
  m: { quantity: "length", si: 1 },
  mm: { quantity: "length", si: 0.001 },
} as const;

/** The one conversion between a number of the policy's and SI units, for actions and for observations. */
export class Channel {
  readonly anchor: Anchor;
  /** SI units for one of the policy's, in an action. */
  readonly gain: number;
  /** The same in a position. The scale of a relative action says nothing about those. */
  private readonly positionGain: number;
  private readonly zero: number;
  private readonly actionZero: number;
  private readonly least: number;
  private readonly most: number;
  private readonly snap: {
    readonly threshold: number;
    readonly below: number;
    readonly above: number;
  } | null;

  /** `ends` are a joint's limits, or a gripper's closed and open. */
  constructor(
    readonly name: string,
    readonly quantity: Quantity,
    scaling: Scaling,
    rateHz: number,
    ends?: readonly [number, number],
  ) {
    const { anchor = "absolute", unit, range, sign = 1, offset = 0, scale = 1, clip, threshold } = scaling;
    const bySpan = range && ends ? (ends[1] - ends[0]) / (range[1] - range[0]) : undefined;
    const perUnit = sign * (bySpan ?? (unit && UNITS[unit].quantity === quantity ? UNITS[unit].si : 1));
    const middle = range && ends ? (ends[0] + ends[1] - perUnit * (range[0] + range[1])) / 2 : 0;
    this.anchor = anchor;
    this.gain = (perUnit * scale) / (anchor === "velocity" ? rateHz : 1);
    this.positionGain = anchor === "absolute" ? this.gain : perUnit;
    this.zero = middle + offset;
    this.actionZero = anchor === "absolute" ? this.zero : 0;
    [this.least, this.most] = clip ?? [-Infinity, Infinity];
    const [below, above] = ends?.toSorted((a, b) => (a - b) * this.gain) ?? [0, 0];
    this.snap = threshold === undefined ? null : { threshold, below, above };
  }

  /** A position if the anchor is absolute, and otherwise a step. */
  read(action: number): number {
    const { snap } = this;
    if (snap) return action > snap.threshold ? snap.above : snap.below;
    return this.actionZero + this.gain * Math.max(this.least, Math.min(this.most, action));
  }

  write(si: number): number {
    return (si - this.actionZero) / this.gain;
  }

  observe(position: number): number {
    return (position - this.zero) / this.positionGain;
  }
}

/** Each level goes over those before it. A unit takes the place of an earlier range. */
export function layered(...levels: (Scaling | undefined)[]): Scaling {
  const merged: Scaling = {};
  for (const level of levels) Object.assign(merged, level?.unit && { range: undefined }, level);
  return merged;
}
