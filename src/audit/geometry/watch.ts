import type { Touch } from "../../../actors/geometry/model.ts";
import type { Gap } from "./gaps.ts";
import type { RestAllowance } from "./rest.ts";

/** Two ways of measuring one distance differ by less than this. */
const MEASURING_M = 1e-5;
/** What a pair that starts too near may lose, once, so that it can slide. */
const SLIDING_M = 2e-4;
/** Such a pair is held to its full distance again once it is this far past it. */
const RECOVERED_M = 1e-3;

interface Watched {
  readonly gap: Gap;
  readonly requiredM: number;
  /** The required distance, or less while the pair has not recovered from starting too near. */
  floorM: number;
  measuredAt: readonly number[];
  /** How far above its floor the pair was then. */
  slackM: number;
  /** The travel before which it cannot have used that up. */
  dueM: number;
}

const millimetres = (metres: number): string => `${(1000 * metres).toFixed(3)} mm`;

function requiredOf({ kind, mover, other, clearanceM }: Gap, touches: readonly Touch[]): number {
  const touch = touches.find(({ links, surfaces }) => links.includes(mover) && surfaces.includes(other));
  return touch && kind === "obstacle" ? -touch.depthM : clearanceM;
}

export function shiftM(levers: Float64Array, from: readonly number[], to: readonly number[]): number {
  let sumM = 0;
  for (let joint = 0; joint < levers.length; joint++)
    sumM += levers[joint] * Math.abs(to[joint] - from[joint]);
  return sumM;
}

/** Holds every sent position to every gap, and measures one only when the motion since could have closed it. */
export class Watch {
  private watched: Watched[] = [];
  /** The longest of any gap, for each joint. */
  private levers = new Float64Array(0);
  private travelM = 0;
  private dueM = 0;

  constructor(private readonly rest: RestAllowance | null) {}

  /** A gap that is new, or has new terms, starts from its distance at `q`. */
  configure(gaps: readonly Gap[], touches: readonly Touch[], q: readonly number[]): void {
    const known = new Map(this.watched.map((one) => [one.gap, one]));
    this.levers = Float64Array.from(q, (_, joint) =>
      gaps.reduce((most, gap) => Math.max(most, gap.levers[joint]), 0),
    );
    this.watched = gaps.map((gap) => {
      const [before, requiredM] = [known.get(gap), requiredOf(gap, touches)];
      if (before?.requiredM === requiredM) return before;
      const distanceM = gap.measure(q);
      const floorM = distanceM < requiredM + MEASURING_M ? distanceM - SLIDING_M : requiredM;
      return { gap, requiredM, floorM, measuredAt: q, slackM: distanceM - floorM, dueM: 0 };
    });
    this.dueM = 0;
  }

  /** The map has moved, so the next `configure` takes its gaps for new. */
  forgetMap(): void {
    this.watched = this.watched.filter(({ gap }) => !gap.inMap);
  }

  /** The first gap that the step to `q` breaks, as a sentence. */
  step(from: readonly number[], q: readonly number[]): string | null {
    const stepM = shiftM(this.levers, from, q);
    this.travelM += stepM;
    if (stepM === 0 || this.travelM < this.dueM) return null;
    let breach: string | null = null;
    let dueM = Infinity;
    for (const one of this.watched) {
      const found = one.dueM <= this.travelM ? this.revisit(one, q) : null;
      breach ??= found;
      if (one.dueM < dueM) dueM = one.dueM;
    }
    this.dueM = dueM;
    return breach;
  }

  private revisit(one: Watched, q: readonly number[]): string | null {
    const { gap, requiredM } = one;
    const leftM = one.slackM - shiftM(gap.levers, one.measuredAt, q);
    one.dueM = this.travelM + leftM;
    if (leftM > 0) return null;
    const distanceM = gap.measure(q);
    if (distanceM >= requiredM + RECOVERED_M) one.floorM = requiredM;
    one.measuredAt = q;
    one.slackM = distanceM - one.floorM + MEASURING_M;
    one.dueM = this.travelM + one.slackM;
    if (one.slackM >= 0 || this.rest?.allows(gap, q, distanceM)) return null;
    return `${gap.mover} is ${millimetres(distanceM)} from ${gap.other}, the least allowed is ${millimetres(one.floorM)}.`;
  }
}
