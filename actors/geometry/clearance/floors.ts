import type { Pair } from "./pair.ts";
import type { PairList } from "./pairs.ts";

/** What a pair that is already too near may lose, once, so that it can slide at a constant distance. */
export const GATE_TOLERANCE_M = 2e-4;
/** Half of it, which leaves the rest for the error in following a path. */
export const PATH_TOLERANCE_M = GATE_TOLERANCE_M / 2;
/** The rest pose's distances are allowed, less this many tolerances, while each joint is this near it. */
const REST_TOLERANCES = 3;
/** A rest that was found is one reading of a sagging arm. Links that overlap there get this many. */
const FOUND_REST_TOLERANCES = 50;
const REST_REACH_RAD = 0.6;
const REST_REACH_M = 0.1;
const ROUNDING_M = 1e-6;

const byIndex = (a: Pair, b: Pair): number => a.index - b.index;

/** The least distance in force for each pair: the wanted one, or less for a pair found nearer than that. */
export class Floors {
  protected readonly list: PairList;
  private readonly isGripper: readonly boolean[];
  private readonly toleranceM: number;
  private readonly wantedM: number[] = [];
  private readonly floorM: number[] = [];
  /** The floor when the pair was found too near. Only being found nearer still lowers it. */
  private readonly lowestM: number[] = [];
  /** The only ones whose floor can be under the wanted one. By index, or every part once held would stay. */
  private readonly started = new Map<number, Pair>();

  constructor(list: PairList, isGripper: readonly boolean[], toleranceM: number) {
    this.list = list;
    this.isGripper = isGripper;
    this.toleranceM = toleranceM;
  }

  /** Forgets the pair's past. */
  want(pair: Pair, wantedM: number): void {
    const { index } = pair;
    if (this.started.size > 0) this.started.delete(index);
    this.wantedM[index] = this.floorM[index] = this.lowestM[index] = wantedM;
  }

  knows(pair: Pair): boolean {
    return this.wantedM[pair.index] !== undefined;
  }

  wanted(pair: Pair): number {
    return this.wantedM[pair.index];
  }

  isLowered({ index }: Pair): boolean {
    return this.floorM[index] < this.wantedM[index];
  }

  /** In the order of their list. */
  lowered(): Pair[] {
    const isInForce = (pair: Pair): boolean => this.list.pairs[pair.index] === pair && this.isLowered(pair);
    return [...this.started.values()].filter(isInForce).sort(byIndex);
  }

  /** A lowered floor must be followed however far its pair is, so that it rises again. */
  withLowered(near: readonly Pair[]): readonly Pair[] {
    if (near === this.list.pairs || this.started.size === 0) return near;
    const missing = this.lowered().filter((pair) => !near.includes(pair));
    return missing.length === 0 ? near : near.concat(missing).sort(byIndex);
  }

  /** Lets the pair start from a distance, giving up margin before any of what is required. */
  startAt(pair: Pair, distanceM: number): void {
    const { index, requiredM } = pair;
    this.started.set(index, pair);
    const lowestM = Math.max(distanceM - this.toleranceM, distanceM >= requiredM ? requiredM : -Infinity);
    this.floorM[index] = this.lowestM[index] = Math.min(this.wantedM[index], lowestM);
  }

  /** Follows the pair to where it was just measured, which must be somewhere the robot has got to. */
  follow(pair: Pair): void {
    const { index, gap, requiredM } = pair;
    const wantedM = this.wantedM[index];
    const keptM = gap.atLeastM - this.toleranceM;
    if (gap.atMostM < this.lowestM[index] - ROUNDING_M) this.startAt(pair, gap.atLeastM);
    else if (gap.atMostM < this.floorM[index] - ROUNDING_M)
      this.floorM[index] = Math.max(this.lowestM[index], keptM);
    // A margin returns only once it is well cleared, since some links never part by much more.
    else if (keptM >= wantedM + (wantedM - requiredM)) this.want(pair, wantedM);
    else this.floorM[index] = Math.max(this.floorM[index], Math.min(requiredM, keptM));
  }

  /** The floor all over the box with these opposite corners. */
  over(pair: Pair, a: Float64Array, b: Float64Array): number {
    const floorM = this.floorM[pair.index];
    const { restM, requiredM } = pair;
    const isRough = this.list.restWasFound && pair.code === "SELF_COLLISION";
    const restFloorM = Math.max(
      restM - (isRough ? FOUND_REST_TOLERANCES : REST_TOLERANCES) * this.toleranceM,
      restM >= requiredM ? requiredM : -Infinity,
    );
    return restFloorM < floorM && this.isNearRest(pair, a) && this.isNearRest(pair, b) ? restFloorM : floorM;
  }

  private isNearRest({ chain: { sources, turnsRad } }: Pair, q: Float64Array): boolean {
    const { rest } = this.list;
    if (!rest) return false;
    for (let i = 0; i < sources.length; i++) {
      const joint = sources[i];
      const reach = turnsRad[i] > 0 ? REST_REACH_RAD : REST_REACH_M;
      if (!this.isGripper[joint] && Math.abs(q[joint] - rest[joint]) > reach) return false;
    }
    return true;
  }
}
