import type { StepLimits } from "./limits.ts";
import type { Path } from "./path.ts";
import type { MotionState } from "./state.ts";

/** Where a path takes over from the last command sent. */
export interface Splice {
  readonly skippedActions: number;
  readonly liveActions: number;
  /** The largest distance of an arm joint from the path at the splice. */
  readonly gap: number;
  readonly gapJoint: number;
  /** In knots along the path. */
  readonly place: number;
  /** The rate of the clock that best matches the last velocity sent. */
  readonly matchedRate: number;
  /** The largest share of a velocity limit that the path asks for there, at its own pace. */
  readonly speedShare: number;
  /** The odometer when the path's observation went out. */
  readonly mark: number;
  /** The last position sent. */
  readonly position: Float64Array;
}

/** How far past the expected place the search looks: a slow servo's lag, and what its sag looks like. */
const LOOK_AHEAD_MS = 300;

/** What a place costs besides its distance from the last position. */
interface Costs {
  /** A second away from the expected place costs as much as this distance. It decides where the path is slow. */
  readonly pullPerS: number;
  /** An error in velocity costs as much as the distance it makes in this time. It tells out from back. */
  readonly headingS: number;
}
const COARSE: Costs = { pullPerS: 0.15, headingS: 0.05 };
const FINE: Costs = { pullPerS: 0.1, headingS: 0 };
const NEAREST: Costs = { pullPerS: 0.005, headingS: 0 };

/** A command that came late was never played. */
const UNPLAYED_TICKS = 2;
const REJOIN_PIECES = 32;
const PIECE_MS = 17;
const MAX_PIECES = 128;
const FINE_PIECES = 8;
const TANGENT_KNOTS = 1e-3;

/** Finds the place on a path that continues the motion already sent. */
export class Aligner {
  private readonly limits: StepLimits;
  private readonly arm: readonly number[];
  private readonly from: Float64Array;
  private readonly to: Float64Array;

  constructor(limits: StepLimits) {
    this.limits = limits;
    this.arm = limits.armJoints;
    this.from = new Float64Array(limits.count);
    this.to = new Float64Array(limits.count);
  }

  /** `playedMs` of motion went out since the observation, which itself showed the arm `lagMs` late. */
  align(path: Path, state: MotionState, mark: number, playedMs: number, lagMs: number): Splice {
    const expectedMs = playedMs > 0 ? playedMs + lagMs : 0;
    const place = path.kind === "plan" ? 0 : this.locate(path, state, expectedMs);
    // The last action is somewhere to go, until more has been played than the whole chunk holds.
    const isOutrun = playedMs > path.end * path.stepMs + 1;
    const skippedActions = Math.min(Math.floor(place + 1e-6), isOutrun ? path.end : path.end - 1);
    path.positionAt(place - TANGENT_KNOTS, this.from);
    path.positionAt(place, this.to);
    const ticks = (TANGENT_KNOTS * path.stepMs) / (1000 * this.limits.periodS);
    let [gap, gapJoint, speedShare] = [0, this.arm[0] ?? 0, 0];
    for (const joint of this.arm) {
      const distance = Math.abs(this.to[joint] - state.position[joint]);
      if (distance > gap) [gap, gapJoint] = [distance, joint];
      const speed = Math.abs(this.to[joint] - this.from[joint]) / ticks;
      speedShare = Math.max(speedShare, speed / this.limits.velocity[joint]);
    }
    const matchedRate = this.matchRate(state, ticks);
    const liveActions = path.end - skippedActions;
    const position = state.position.slice();
    return { skippedActions, liveActions, gap, gapJoint, place, matchedRate, speedShare, mark, position };
  }

  /** Where on the path being played, about `place`, a stop has left the arm, and the rate that it has there. */
  rejoin(path: Path, state: MotionState, place: number): { place: number; rate: number } {
    const ticksPerKnot = path.stepMs / (1000 * this.limits.periodS);
    const low = Math.max(0, place - UNPLAYED_TICKS / ticksPerKnot);
    const high = Math.min(path.end, place + LOOK_AHEAD_MS / path.stepMs);
    const found = high > low ? this.search(path, state, place, low, high, REJOIN_PIECES, NEAREST) : place;
    path.positionAt(found - TANGENT_KNOTS, this.from);
    path.positionAt(found, this.to);
    return { place: found, rate: this.matchRate(state, TANGENT_KNOTS * ticksPerKnot) };
  }

  /** The search starts at the origin, since motion that was played may have been a hold, or slowed. */
  private locate(path: Path, state: MotionState, expectedMs: number): number {
    const last = Math.min(path.end, (expectedMs + LOOK_AHEAD_MS) / path.stepMs);
    const pieces = Math.min(MAX_PIECES, Math.ceil(last * Math.max(2, path.stepMs / PIECE_MS)));
    const expected = expectedMs / path.stepMs;
    const coarse = this.search(path, state, expected, 0, last, pieces, COARSE);
    const near = last / pieces;
    const [low, high] = [Math.max(0, coarse - near), Math.min(path.end, coarse + near)];
    return this.search(path, state, expected, low, high, FINE_PIECES, FINE);
  }

  /** The cheapest place between `low` and `high`, taking each piece as straight. */
  private search(
    path: Path,
    state: MotionState,
    expected: number,
    low: number,
    high: number,
    pieces: number,
    { pullPerS, headingS }: Costs,
  ): number {
    const { from, to, arm } = this;
    const length = (high - low) / pieces;
    const ticks = (length * path.stepMs) / (1000 * this.limits.periodS);
    const pull = ((pullPerS * path.stepMs * length) / 1000) ** 2;
    let [best, leastCost] = [low, Number.POSITIVE_INFINITY];
    path.positionAt(low, to);
    for (let piece = 0; piece < pieces; piece++) {
      for (const joint of arm) from[joint] = to[joint];
      path.positionAt(low + (piece + 1) * length, to);
      const early = (expected - low) / length - piece;
      let [offset, overlap, span] = [pull * early * early, pull * early, pull];
      for (const joint of arm) {
        const error = state.position[joint] - from[joint];
        const rise = to[joint] - from[joint];
        offset += error * error;
        overlap += error * rise;
        span += rise * rise;
      }
      const part = Math.max(0, Math.min(1, overlap / span));
      let cost = offset - 2 * part * overlap + part * part * span;
      if (cost < leastCost) cost += (headingS / this.limits.periodS) ** 2 * this.headingError(state, ticks);
      if (cost < leastCost) [best, leastCost] = [low + (piece + part) * length, cost];
    }
    return Math.min(best, high);
  }

  /** The rate at which going `from` → `to` in `ticks` comes nearest to the state's velocity. */
  private matchRate(state: MotionState, ticks: number): number {
    let [overlap, span] = [0, 0];
    for (const joint of this.arm) {
      const rise = this.to[joint] - this.from[joint];
      overlap += rise * state.velocity[joint];
      span += rise * rise;
    }
    return span > 0 ? Math.max(0, Math.min(1, (ticks * overlap) / span)) : 0;
  }

  /** The squared error in velocity that no choice of rate removes. */
  private headingError(state: MotionState, ticks: number): number {
    const scale = this.matchRate(state, ticks) / ticks;
    let sum = 0;
    for (const joint of this.arm)
      sum += (state.velocity[joint] - scale * (this.to[joint] - this.from[joint])) ** 2;
    return sum;
  }
}
