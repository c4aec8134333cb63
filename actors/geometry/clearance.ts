import type { Finding } from "../../machines/reasons.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { MotionState } from "../motion/state.ts";
import type { Work } from "../work.ts";
import { type Bend, Bender } from "./clearance/bend.ts";
import { notFinite } from "./clearance/findings.ts";
import { rowsOf } from "./clearance/joint-box.ts";
import { PairList } from "./clearance/pairs.ts";
import { PathFloors } from "./clearance/path-floors.ts";
import { Scene } from "./clearance/scene.ts";
import { SpeedCaps } from "./clearance/speed-caps.ts";
import { StopCheck } from "./clearance/stop-check.ts";
import { checkPoint, type PathFinding, sweep } from "./clearance/sweep.ts";
import type { HeldPart, RobotModel, Touch, World } from "./model.ts";
import { Placement, type Stance } from "./placement.ts";

/**
 * Keeps the robot, and what it holds, clear of itself, obstacles and keep-out volumes, and its tool in the
 * workspace. A pair that is already too near may stay so, slide or part, but not get nearer.
 * Paths are flat polylines in joint space, whose first point is about where the robot is.
 */
export class Clearance {
  private readonly scene: Scene;
  private readonly list: PairList;
  private readonly stopCheck: StopCheck;
  private readonly stance: Stance;
  private placement = Placement.FIXED;

  /**
   * Near `rest`, or else the one that `limits` comes to hold, solids may be as close as they are at it.
   * Each check begins by placing the map's obstacles where `stance` then says.
   */
  constructor(
    model: RobotModel,
    world: World,
    limits: StepLimits,
    options: { rest?: readonly number[]; stance?: Stance } = {},
  ) {
    this.stance = options.stance ?? { placement: Placement.FIXED };
    this.scene = new Scene(model, limits);
    this.list = new PairList(this.scene, world, options.rest);
    this.stopCheck = new StopCheck(this.scene, this.list);
  }

  /** Work begun before this call must be abandoned. */
  configure(touches: readonly Touch[], held: HeldPart | null): void {
    this.stopCheck.renew(this.list.configure(touches, held));
  }

  /** Null only if the step that led to `state`, and the whole stop from it, keep every limit. */
  checkStop(state: MotionState, toolSpeedMps = Infinity): Finding | null {
    this.catchUp();
    return this.stopCheck.check(state, toolSpeedMps);
  }

  /** Whether a link is about as near a surface that it may touch as it may be sent into it. */
  mayBeTouching(q: Float64Array): boolean {
    this.followStance();
    return this.list.touching.some((pair) => {
      const zoneM = pair.clearanceM + (pair.touch?.depthM ?? 0);
      return pair.measureUnder(q, zoneM) < zoneM;
    });
  }

  /** Checks all of the motion along a path, with a margin over `checkStop`, and `roomM` more where it can. */
  *sweep(points: Float64Array, count: number, roomM = 0): Work<PathFinding | null> {
    const broken = this.findNonFinite(points, count);
    if (broken || count < 2) return broken;
    const rows = this.beginWork(points, count);
    const floors = yield* this.floorsFrom(rows[0], roomM);
    return yield* this.charged(sweep(this.scene, floors, rows));
  }

  /** What would make `sweep` refuse every path from `from` to `goal`. */
  *checkGoal(from: Float64Array, goal: Float64Array): Work<Finding | null> {
    const broken = this.findNonFinite(from, 1) ?? this.findNonFinite(goal, 1);
    if (broken) return broken;
    const floors = yield* this.floorsFrom(this.beginWork(from, 1)[0]);
    return yield* this.charged(checkPoint(this.scene, floors, goal));
  }

  /** What is too near at `q` for a path to pass there, with no allowance for having started so. */
  *checkPose(q: Float64Array): Work<Finding | null> {
    this.beginWork(q, 1);
    return yield* this.charged(checkPoint(this.scene, new PathFloors(this.scene, this.list), q));
  }

  /** Moves points out along contact normals, in place. The motion between them still needs a `sweep`. */
  *bend(points: Float64Array, count: number, maxBendRad: number): Work<Bend> {
    const broken = this.findNonFinite(points, count);
    if (broken || count < 2) return { distanceRad: 0, binding: broken, refused: broken !== null };
    const rows = this.beginWork(points, count);
    const floors = yield* this.floorsFrom(rows[0]);
    return yield* this.charged(new Bender(this.scene, floors, rows).run(maxBendRad));
  }

  /** Writes, per point, the largest clock rate up to 1 that keeps the tool's speed and each touch's. */
  *speedCaps(
    points: Float64Array,
    count: number,
    stepS: number,
    toolSpeedMps: number,
    out: Float64Array,
  ): Work<Finding | null> {
    const rows = this.beginWork(points, count);
    return yield* this.charged(
      new SpeedCaps(this.scene, stepS, this.list.tools).run(this.list.touching, rows, toolSpeedMps, out),
    );
  }

  private *floorsFrom(start: Float64Array, roomM = 0): Work<PathFloors> {
    const floors = new PathFloors(this.scene, this.list, roomM);
    yield* floors.startFrom(start);
    return floors;
  }

  private catchUp(): void {
    this.list.adoptFoundRest();
    this.followStance();
  }

  private followStance(): void {
    if (this.placement === this.stance.placement) return;
    this.placement = this.stance.placement;
    this.stopCheck.renew(this.list.place(this.placement));
  }

  private beginWork(points: Float64Array, count: number): Float64Array[] {
    this.catchUp();
    this.scene.spent = 0;
    return rowsOf(points, count, this.scene.limits.count);
  }

  /** Reports the last, partial slice too, or many short jobs in a row would never yield. */
  private *charged<Result>(work: Work<Result>): Work<Result> {
    const result = yield* work;
    yield this.scene.takeSpent();
    return result;
  }

  private findNonFinite(points: Float64Array, count: number): PathFinding | null {
    const { names } = this.scene.limits;
    for (let i = 0; i < count * names.length; i++) {
      if (!Number.isFinite(points[i]))
        return { ...notFinite(names[i % names.length]), index: Math.floor(i / names.length) };
    }
    return null;
  }
}
