import type { StepLimits } from "./limits.ts";
import type { Path } from "./path.ts";
import type { PathClock } from "./path-clock.ts";
import { MotionState } from "./state.ts";
import type { Range } from "./stop-range.ts";

/** The clock waits for an arm that is further behind than it could travel in this time. */
const ALLOWED_LAG_S = 0.01;

/** The moving point on the path that the arm is to follow, with its backward differences. */
export class Reference extends MotionState {
  readonly jerk: Float64Array;
  /** The joints' range, closed in on the path's last point from any side where the path has no use for it. */
  readonly within: Range;
  private readonly limits: StepLimits;
  private readonly next: Float64Array;
  private readonly allowedLag: number;

  constructor(limits: StepLimits) {
    super(limits.count);
    this.limits = limits;
    this.jerk = new Float64Array(limits.count);
    this.next = new Float64Array(limits.count);
    this.within = { lower: limits.lower.slice(), upper: limits.upper.slice() };
    const armSpeeds = limits.velocity.filter((_, joint) => !limits.isGripper[joint]);
    this.allowedLag = (Math.min(...armSpeeds) * ALLOWED_LAG_S) / limits.periodS;
  }

  /** Jumps to the clock's place, with the differences it would have had from following `path` there. */
  seat(path: Path, clock: PathClock): void {
    const knotsPerTick = (1000 * this.limits.periodS) / path.stepMs;
    this.moveTo(path, clock.place - (clock.rate + clock.previousRate) * knotsPerTick);
    this.moveTo(path, clock.place - clock.rate * knotsPerTick);
    this.moveTo(path, clock.place);
  }

  moveTo(path: Path, place: number): void {
    const { jerk, acceleration } = this;
    path.positionAt(place, this.next);
    for (let joint = 0; joint < jerk.length; joint++) jerk[joint] = acceleration[joint];
    this.push(this.next);
    for (let joint = 0; joint < jerk.length; joint++) jerk[joint] = acceleration[joint] - jerk[joint];
  }

  /** Makes one joint's target a still one. */
  hold(joint: number, position: number): void {
    this.position[joint] = position;
    this.velocity[joint] = 0;
    this.acceleration[joint] = 0;
    this.jerk[joint] = 0;
  }

  /**
   * Sets `within` for the path from `place` on. An arm that comes in too fast then does not overshoot the
   * end, and one that is ahead of a one-way path waits for it instead of going back.
   */
  fence(path: Path, place: number): void {
    const { points, width } = path;
    const { limits, within } = this;
    for (const joint of limits.armJoints) {
      const last = points[path.end * width + joint];
      let goesBelow = false;
      let goesAbove = false;
      let rises = false;
      let falls = false;
      for (let at = Math.floor(place) * width + joint; at + width < points.length; at += width) {
        goesBelow ||= points[at] < last;
        goesAbove ||= points[at] > last;
        rises ||= points[at + width] > points[at];
        falls ||= points[at + width] < points[at];
      }
      within.lower[joint] = goesBelow && falls ? limits.lower[joint] : last;
      within.upper[joint] = goesAbove && rises ? limits.upper[joint] : last;
    }
  }

  /**
   * The share of its last step that the clock may keep. It is under 1 when the arm is slower than the
   * reference, and either its last command was refused or it has fallen well behind.
   */
  shareKeptUp(state: MotionState, wasRefused: boolean): number {
    const { limits, position, velocity } = this;
    let behind = 0;
    let along = 0;
    let square = 0;
    for (let joint = 0; joint < limits.count; joint++) {
      if (limits.isGripper[joint]) continue;
      // Outside the range the limiter may never let the joint catch up.
      if (position[joint] < limits.lower[joint] || position[joint] > limits.upper[joint]) continue;
      behind += velocity[joint] * (position[joint] - state.position[joint]);
      along += velocity[joint] * state.velocity[joint];
      square += velocity[joint] * velocity[joint];
    }
    if (square === 0) return wasRefused && state.atRest ? 0 : 1;
    if (!wasRefused && behind <= this.allowedLag * Math.sqrt(square)) return 1;
    return Math.max(0, Math.min(1, along / square));
  }
}
