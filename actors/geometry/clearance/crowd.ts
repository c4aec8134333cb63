import { carry } from "../transform.ts";
import { length, vector } from "../vector.ts";
import type { Body } from "./body.ts";
import type { Chain } from "./chain.ts";
import type { JointBox } from "./joint-box.ts";
import type { Pair } from "./pair.ts";
import type { Scene } from "./scene.ts";

/** With up to this many obstacles, sifting them costs about as much as it saves. */
const FEW_OBSTACLES = 32;
const SIFT_UNITS = 0.004;
const KEEPS_UNITS = 0.02;
const FOLLOW_UNITS = 0.1;

/** One moving body's pairs with many obstacles, and the box in the base frame that the body keeps inside. */
class Throng {
  readonly body: Body;
  private readonly chain: Chain;
  private readonly obstacleBounds: readonly Float64Array[];
  private readonly radiusM: number;
  private readonly centre = vector();
  private readonly lower = vector();
  private readonly upper = vector();
  private strayM = 0;

  constructor(
    private readonly scene: Scene,
    private readonly pairs: readonly Pair[],
  ) {
    const [{ moving, chain }] = pairs;
    this.body = moving;
    this.chain = chain;
    this.obstacleBounds = pairs.map(({ other }) => other.bounds);
    this.radiusM = length(moving.convex.halfSizeM) + moving.convex.paddingM;
  }

  begin(): void {
    this.lower.fill(Infinity);
    this.upper.fill(-Infinity);
    this.strayM = 0;
  }

  visit(q: Float64Array): void {
    const { body, centre, lower, upper, scene } = this;
    carry(body.place(scene.place(q)), body.convex.centre, centre);
    for (let axis = 0; axis < 3; axis++) {
      lower[axis] = Math.min(lower[axis], centre[axis]);
      upper[axis] = Math.max(upper[axis], centre[axis]);
    }
    scene.spent += FOLLOW_UNITS;
  }

  /** Between two visits, a point leaves its chord by at most an eighth of its second derivative. */
  allowArc(from: Float64Array, to: Float64Array): void {
    this.chain.measure(from, to);
    this.strayM = Math.max(this.strayM, this.chain.curveM / 8);
  }

  /** For any motion in which no joint goes further than from the one to the other. */
  allowTravel(from: Float64Array, to: Float64Array): void {
    this.chain.measure(from, to);
    this.strayM = Math.max(this.strayM, this.chain.travelM);
  }

  keepsFrom(other: Throng, neededM: number): boolean {
    let apartSquared = 0;
    for (let axis = 0; axis < 3; axis++) {
      const apartM = Math.max(0, other.lower[axis] - this.upper[axis], this.lower[axis] - other.upper[axis]);
      apartSquared += apartM * apartM;
    }
    this.scene.spent += KEEPS_UNITS;
    return apartSquared > (this.radiusM + this.strayM + other.radiusM + other.strayM + neededM) ** 2;
  }

  sift(spareM: number, near: Pair[]): void {
    const { lower, upper, obstacleBounds } = this;
    const reachSquared = (this.radiusM + this.strayM + this.pairs[0].clearanceM + spareM) ** 2;
    for (let i = 0; i < obstacleBounds.length; i++) {
      const bounds = obstacleBounds[i];
      let apartSquared = 0;
      for (let axis = 0; axis < 3 && !(apartSquared > reachSquared); axis++) {
        const apartM = Math.max(bounds[axis] - upper[axis], lower[axis] - bounds[axis + 3]);
        if (apartM > 0) apartSquared += apartM * apartM;
      }
      if (!(apartSquared > reachSquared)) near.push(this.pairs[i]);
    }
    this.scene.spent += SIFT_UNITS * obstacleBounds.length;
  }
}

/** Pairs that share a chain, and so a moving body and the other's link, come in a row. */
function runsOf(pairs: readonly Pair[]): Pair[][] {
  const runs: Pair[][] = [];
  for (const pair of pairs) {
    const run = runs.at(-1);
    if (run?.[0].chain === pair.chain && run[0].clearanceM === pair.clearanceM) run.push(pair);
    else runs.push([pair]);
  }
  return runs;
}

/**
 * Sifts a world of many obstacles by bounding boxes, so that a check costs as much as what is near the robot.
 * Each pair that is left out keeps its clearance, and `spareM` more, all over the motion. The rest stay in order.
 */
export class Crowd {
  private readonly runs: readonly (Throng | readonly Pair[])[];
  private readonly throngs: readonly Throng[];
  private readonly throngOf: ReadonlyMap<Body, Throng>;
  private readonly middle: Float64Array;

  constructor(
    scene: Scene,
    readonly pairs: readonly Pair[],
  ) {
    this.runs = runsOf(pairs).map((run) =>
      run.length > FEW_OBSTACLES && run[0].other.link < 0 ? new Throng(scene, run) : run,
    );
    this.throngs = this.runs.filter((run) => run instanceof Throng);
    this.throngOf = new Map(this.throngs.map((throng) => [throng.body, throng]));
    this.middle = new Float64Array(scene.limits.count);
  }

  /** On the polyline from `points[first]` to `points[last]`. */
  along(points: readonly Float64Array[], first: number, last: number, spareM: number): readonly Pair[] {
    const { throngs } = this;
    if (throngs.length === 0) return this.pairs;
    for (const throng of throngs) throng.begin();
    for (let index = first; index <= last; index++) {
      for (const throng of throngs) {
        throng.visit(points[index]);
        if (index > first) throng.allowArc(points[index - 1], points[index]);
      }
    }
    return this.sift(spareM);
  }

  within({ lower, upper }: JointBox): readonly Pair[] {
    const { throngs, middle } = this;
    if (throngs.length === 0) return this.pairs;
    for (let joint = 0; joint < middle.length; joint++) middle[joint] = (lower[joint] + upper[joint]) / 2;
    for (const throng of throngs) {
      throng.begin();
      throng.visit(middle);
      throng.allowTravel(middle, upper);
    }
    return this.sift(0);
  }

  private sift(spareM: number): Pair[] {
    const near: Pair[] = [];
    for (const run of this.runs) {
      if (run instanceof Throng) run.sift(spareM, near);
      else for (const pair of run) if (!this.isApart(pair, spareM)) near.push(pair);
    }
    return near;
  }

  /** The boxes that were drawn for the obstacles also tell which of the robot's own bodies stay apart. */
  private isApart({ moving, other, clearanceM }: Pair, spareM: number): boolean {
    const [a, b] = [this.throngOf.get(moving), this.throngOf.get(other)];
    return a !== undefined && b !== undefined && a.keepsFrom(b, clearanceM + spareM);
  }
}
