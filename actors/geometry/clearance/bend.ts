import type { Finding } from "../../../machines/reasons.ts";
import type { Work } from "../../work.ts";
import { TwistSolver } from "../twist.ts";
import { tooNear } from "./findings.ts";
import { PATH_TOLERANCE_M } from "./floors.ts";
import type { Pair } from "./pair.ts";
import { marginOf, type PathFloors } from "./path-floors.ts";
import type { Scene } from "./scene.ts";

export interface Bend {
  /** The most that any joint was moved, or if refused, had been when the attempt ended. */
  distanceRad: number;
  binding: Finding | null;
  /** No bend within the bound frees the points, and they are as they were. */
  refused: boolean;
}

/** The share of a point's displacement that its neighbour starts from, so a bend fades in and out. */
const FADE = 0.7;
const NEGLIGIBLE_RAD = 1e-5;
const CLOSE_ENOUGH_M = 2e-5;
const MAX_ROUNDS = 16;
const LONGEST_PUSH_RAD = 0.2;
/** Turning the body by a radian counts as much as moving it this far off the normal. */
const TURN_WEIGHT_M = 0.05;
const DAMPING = 0.02;
const PUSH_UNITS = 2;

/** One attempt to move a path's points out of whatever they are too near. The first point stays. */
export class Bender {
  private readonly scene: Scene;
  private readonly floors: PathFloors;
  private readonly points: readonly Float64Array[];
  private readonly asked: readonly Float64Array[];
  private readonly solver: TwistSolver;
  private readonly twist = new Float64Array(6);
  private readonly motion: Float64Array;
  private bindingPair: Pair | null = null;
  private bindingIndex = 0;
  private deepestM = 0;
  /** The last point at which a floor rose. The final floors would ask too much of the points before it. */
  private lastRise = 0;

  constructor(scene: Scene, floors: PathFloors, points: readonly Float64Array[]) {
    this.scene = scene;
    this.floors = floors;
    this.points = points;
    this.asked = points.map((point) => point.slice());
    this.solver = new TwistSolver(scene.limits.count);
    this.motion = new Float64Array(scene.limits.count);
  }

  *run(maxBendRad: number): Work<Bend> {
    const freed = yield* this.pushForwards(maxBendRad);
    if (freed) yield* this.fadeBackwards();
    const distanceRad = this.points.reduce((most, _, index) => Math.max(most, this.bendAt(index)), 0);
    const refused = !freed || distanceRad > maxBendRad;
    if (refused) for (const [index, point] of this.points.entries()) point.set(this.asked[index]);
    return { distanceRad, binding: this.describeBinding(), refused };
  }

  /** Starting each point from its neighbour's bend keeps overlaps shallow, so normals point back out. */
  private *pushForwards(maxBendRad: number): Work<boolean> {
    for (let index = 1; index < this.points.length; index++) {
      this.inherit(index, index - 1, FADE);
      if (!(yield* this.free(index)) || this.bendAt(index) > maxBendRad) return false;
      yield* this.raiseFloors(index);
    }
    return true;
  }

  private *fadeBackwards(): Work<void> {
    for (let index = this.points.length - 2; index > this.lastRise; index--) {
      // The share falls towards the first point, which cannot move.
      const share = Math.min(FADE, index / (index + 1));
      if (share * this.bendAt(index + 1) <= this.bendAt(index) + NEGLIGIBLE_RAD) continue;
      const before = this.points[index].slice();
      this.inherit(index, index + 1, share);
      if (!(yield* this.free(index))) this.points[index].set(before);
    }
  }

  private bendAt(index: number): number {
    const [point, asked] = [this.points[index], this.asked[index]];
    let most = 0;
    for (let joint = 0; joint < point.length; joint++)
      most = Math.max(most, Math.abs(point[joint] - asked[joint]));
    return most;
  }

  private inherit(index: number, neighbour: number, share: number): void {
    if (this.bendAt(neighbour) < NEGLIGIBLE_RAD) return;
    const { points, asked } = this;
    for (let joint = 0; joint < points[index].length; joint++) {
      const offset = share * (points[neighbour][joint] - asked[neighbour][joint]);
      points[index][joint] = this.withinRange(index, joint, asked[index][joint] + offset);
    }
  }

  private withinRange(index: number, joint: number, value: number): number {
    const { lower, upper } = this.scene.limits;
    const asked = this.asked[index][joint];
    return Math.max(Math.min(lower[joint], asked), Math.min(Math.max(upper[joint], asked), value));
  }

  /** Pushes one point out of each pair in turn, until a round finds nothing. */
  private *free(index: number): Work<boolean> {
    const { scene } = this;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const pairs = this.floors.near(this.points, index);
      let pushes = 0;
      for (let i = 0; i < pairs.length; i++) {
        if (this.pushIfNear(pairs[i], index, round)) pushes++;
        if (scene.sliceIsOver) yield scene.takeSpent();
      }
      if (pushes === 0) return true;
    }
    return false;
  }

  private *raiseFloors(index: number): Work<void> {
    for (const pair of this.floors.lowered()) {
      const point = this.points[index];
      const beforeM = this.floors.over(pair, point, point);
      pair.measure(point);
      this.floors.follow(pair);
      if (this.floors.over(pair, point, point) > beforeM + CLOSE_ENOUGH_M) this.lastRise = index;
      if (this.scene.sliceIsOver) yield this.scene.takeSpent();
    }
  }

  private pushIfNear(pair: Pair, index: number, round: number): boolean {
    const point = this.points[index];
    const floorM = this.floors.over(pair, point, point);
    // Aim above the floor, since the path sags between points. Late rounds settle for less.
    const spareM = Math.max(PATH_TOLERANCE_M, floorM < this.floors.wanted(pair) ? 0 : marginOf(pair) / 2);
    const enoughM = floorM + (round < MAX_ROUNDS / 2 ? spareM - CLOSE_ENOUGH_M : 0);
    const distanceM = pair.measureUnder(point, enoughM);
    if (distanceM >= enoughM) return false;
    const shortM = floorM + spareM - distanceM;
    if (shortM > this.deepestM) {
      this.deepestM = shortM;
      this.bindingPair = pair;
      this.bindingIndex = index;
    }
    this.push(pair, index, shortM);
    return true;
  }

  /** Moves the nearest point along the normal, with the joints that are free to. */
  private push(pair: Pair, index: number, distanceM: number): void {
    const { twist, motion, scene } = this;
    const { jacobian } = scene;
    const { count, isGripper } = scene.limits;
    const point = this.points[index];
    pair.contact(twist, jacobian);
    const rateOf = (joint: number): number =>
      twist[0] * jacobian[joint] +
      twist[1] * jacobian[count + joint] +
      twist[2] * jacobian[2 * count + joint];
    const isStuck = (joint: number): boolean =>
      isGripper[joint] ||
      (motion[joint] !== 0 && this.withinRange(index, joint, point[joint] + motion[joint]) === point[joint]);
    for (let i = 3 * count; i < 6 * count; i++) jacobian[i] *= TURN_WEIGHT_M;
    motion.fill(0);
    // The second solve is without the joints that the first would drive into their limits.
    for (let solve = 0; solve < 2; solve++) {
      for (let joint = 0; joint < count; joint++) {
        if (isStuck(joint)) for (let row = 0; row < 6; row++) jacobian[row * count + joint] = 0;
      }
      this.solver.solve(jacobian, twist, motion, DAMPING);
    }
    scene.spent += PUSH_UNITS;
    const gainM = motion.reduce((sum, step, joint) => sum + step * rateOf(joint), 0);
    if (!(gainM > 0)) return;
    const longest = motion.reduce((most, step) => Math.max(most, Math.abs(step)), 0);
    const share = Math.min(distanceM / gainM, LONGEST_PUSH_RAD / longest);
    for (let joint = 0; joint < count; joint++) {
      point[joint] = this.withinRange(index, joint, point[joint] + share * motion[joint]);
    }
  }

  /** The pair that needed the longest push, as the point was asked for. */
  private describeBinding(): Finding | null {
    const pair = this.bindingPair;
    return pair && tooNear(pair, pair.measure(this.asked[this.bindingIndex]), this.floors.wanted(pair));
  }
}
