import type { Finding } from "../../../machines/reasons.ts";
import { tooNear } from "./findings.ts";
import type { Floors } from "./floors.ts";
import type { Pair } from "./pair.ts";

/** How far under its floor a pair may dip between two points. The points themselves get no such allowance. */
const DIP_M = 1e-5;
/** A segment that is still unproven after this many strides is refused. */
const MAX_STRIDES = 4096;

/**
 * Conservative advancement of one pair along a straight segment, a stride at a time. Separation along a
 * fixed direction sags below its chord by at most an eighth of its second derivative, so strides stay
 * long even when the pair slides with nothing to spare.
 */
export class Walk {
  /** The end of the part that is proven. */
  readonly reached: Float64Array;
  finding: Finding | null = null;
  private readonly next: Float64Array;
  private readonly floors: Floors;
  private done = 0;
  private stride = 0;
  private strides = 0;

  constructor(floors: Floors, jointCount: number) {
    this.floors = floors;
    this.reached = new Float64Array(jointCount);
    this.next = new Float64Array(jointCount);
  }

  get isOver(): boolean {
    return this.done === 1 || this.finding !== null;
  }

  begin(from: Float64Array): void {
    this.reached.set(from);
    this.finding = null;
    this.done = 0;
    this.stride = 1;
    this.strides = 0;
  }

  /** Tries one stride, of at most the share `longest` of the segment. True if it got further. */
  advance(pair: Pair, from: Float64Array, to: Float64Array, longest: number): boolean {
    const { next } = this;
    const share = Math.min(1, this.done + Math.min(this.stride, longest));
    for (let joint = 0; joint < next.length; joint++) {
      next[joint] = share === 1 ? to[joint] : from[joint] + share * (to[joint] - from[joint]);
    }
    const proven = this.proveStride(pair);
    this.stride = (share - this.done) * (proven ? 1.5 : 0.5);
    if (proven) {
      this.done = share;
      this.reached.set(next);
    }
    if (++this.strides >= MAX_STRIDES && !this.isOver) this.refuse(pair, pair.measure(next));
    return proven;
  }

  private proveStride(pair: Pair): boolean {
    const { reached, next, floors } = this;
    const floorM = floors.over(pair, reached, next);
    if (pair.boundOver(reached, next) >= floorM) return true;
    pair.chain.measure(reached, next);
    if (pair.chain.travelM === 0) return true;
    const chordFloorM = floorM + pair.chain.curveM / 8 - DIP_M;
    if (pair.glance(reached) >= chordFloorM && pair.glance(next) >= Math.max(floorM, chordFloorM))
      return true;
    const distanceM = pair.measure(next);
    if (distanceM < floors.over(pair, next, next)) this.refuse(pair, distanceM);
    if (distanceM < floorM) return false;
    return (
      pair.boundOver(reached, next) >= floorM ||
      (distanceM >= chordFloorM && pair.glance(reached) >= chordFloorM)
    );
  }

  private refuse(pair: Pair, distanceM: number): void {
    this.finding = tooNear(pair, distanceM, this.floors.wanted(pair));
  }
}
