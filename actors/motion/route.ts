import type { Finding } from "../../machines/reasons.ts";
import type { Work } from "../work.ts";
import type { JointLimits } from "./limits.ts";

/** Joint positions, evenly spaced in time, before any smoothing or slowing. */
export interface Route {
  /** `count` rows of one position per joint. */
  readonly points: Float64Array;
  readonly count: number;
  readonly stepMs: number;
  /** The observed state, one step before action 0. */
  readonly origin: ArrayLike<number>;
  /** A plan is exact: it is neither smoothed nor aligned, starts at rest and ends on its last point. */
  readonly kind: "policy" | "plan";
  /** From a policy that asks for a wrench or a stiffness: a demand for each point. */
  readonly demands?: Float64Array;
  /** Where `points` are only a prediction: corrects one of them, for the state measured when it is due. */
  readonly retarget?: (
    action: number,
    measured: readonly number[],
    point: Float64Array,
  ) => Work<Finding | null>;
}

const MAX_POINTS = 1000;
const SHORTEST_STEP_S = 0.025;
/** A spline strays from its control points by a sixth of their second difference, which this bounds. */
const BEND = 0.004;
const TOP_SPEED_SHARE = 0.94;
const ACCELERATION_SHARE = 0.5;
const MAX_TRIES = 8;

/** A straight stretch. Lengths and speeds are those of the joint that moves furthest. */
interface Leg {
  readonly from: ArrayLike<number>;
  readonly direction: readonly number[];
  readonly length: number;
}

/** A leg with its trapezoid of speed. */
interface TimedLeg extends Leg {
  readonly acceleration: number;
  readonly entry: number;
  readonly peak: number;
  readonly exit: number;
  readonly durationS: number;
}

/** A plan along a polyline that starts where the arm rests. Its points crowd at corners, to keep them sharp. */
export function routeThrough(
  corners: readonly ArrayLike<number>[],
  limits: JointLimits,
  speedFraction: number,
): Route {
  if (corners.length === 0) throw new RangeError("A route needs at least one corner.");
  if (!(speedFraction > 0))
    throw new RangeError(`The speed fraction is ${speedFraction}. It must be above 0.`);
  const legs = legsBetween(corners);
  const speedShare = Math.min(speedFraction, TOP_SPEED_SHARE);
  let stepS = SHORTEST_STEP_S;
  let timed = timeLegs(legs, limits, speedShare, stepS);
  for (let tries = 0; tries < MAX_TRIES && totalS(timed) > stepS * MAX_POINTS; tries++) {
    stepS = (1.05 * totalS(timed)) / MAX_POINTS;
    timed = timeLegs(legs, limits, speedShare, stepS);
  }
  const count = Math.max(1, Math.min(MAX_POINTS, Math.ceil(totalS(timed) / stepS)));
  if (timed.length > 0) stepS = totalS(timed) / count;
  const width = limits.joints.length;
  const points = sample(timed, count, stepS, width);
  points.set(corners[corners.length - 1], (count - 1) * width);
  return { points, count, stepMs: 1000 * stepS, origin: Float64Array.from(corners[0]), kind: "plan" };
}

function legsBetween(corners: readonly ArrayLike<number>[]): Leg[] {
  return corners.slice(1).flatMap((to, index) => {
    const from = corners[index];
    const change = Array.from(to, (value, joint) => value - from[joint]);
    const length = Math.max(...change.map(Math.abs));
    return length > 1e-12 ? [{ from, length, direction: change.map((value) => value / length) }] : [];
  });
}

function totalS(legs: readonly TimedLeg[]): number {
  return legs.reduce((sum, leg) => sum + leg.durationS, 0);
}

/** The largest multiple of `direction` that keeps every joint within its limit. */
function mostAlong(direction: readonly number[], perJoint: readonly number[]): number {
  return Math.min(...direction.map((share, joint) => perJoint[joint] / Math.abs(share)));
}

function timeLegs(legs: readonly Leg[], limits: JointLimits, speedShare: number, stepS: number): TimedLeg[] {
  const allowed = limits.acceleration.map((most) => Math.min(ACCELERATION_SHARE * most, BEND / stepS ** 2));
  const pushes = legs.map((leg) => mostAlong(leg.direction, allowed));
  const tops = legs.map((leg) => speedShare * mostAlong(leg.direction, limits.velocity));
  const speeds = [0, ...legs.slice(1).map((leg, index) => cornerSpeed(legs[index], leg, allowed, stepS)), 0];
  const reachable = (leg: number, speed: number): number =>
    Math.min(tops[leg], Math.sqrt(speed ** 2 + 2 * pushes[leg] * legs[leg].length));
  for (let leg = 0; leg < legs.length; leg++) {
    speeds[leg + 1] = Math.min(speeds[leg + 1], reachable(leg, speeds[leg]));
  }
  for (let leg = legs.length - 1; leg >= 0; leg--) {
    speeds[leg] = Math.min(speeds[leg], reachable(leg, speeds[leg + 1]));
  }
  return legs.map((leg, index) => {
    const [entry, exit, acceleration] = [speeds[index], speeds[index + 1], pushes[index]];
    const peak = Math.min(tops[index], Math.sqrt(acceleration * leg.length + (entry ** 2 + exit ** 2) / 2));
    const lostS = ((peak - entry) ** 2 + (peak - exit) ** 2) / (2 * acceleration * peak);
    return { ...leg, acceleration, entry, peak, exit, durationS: leg.length / peak + lostS };
  });
}

/** The turn is spread over one step, or over less where the next corner comes sooner than that. */
function cornerSpeed(before: Leg, after: Leg, allowed: readonly number[], stepS: number): number {
  const turn = after.direction.map((share, joint) => share - before.direction[joint]);
  const most = mostAlong(turn, allowed);
  return Math.min(most * stepS, Math.sqrt((most * (before.length + after.length)) / 2));
}

function distanceAt(leg: TimedLeg, timeS: number): number {
  const { acceleration, entry, peak, exit } = leg;
  const leftS = leg.durationS - timeS;
  if (leftS < (peak - exit) / acceleration) return leg.length - leftS * (exit + (acceleration * leftS) / 2);
  const risingS = Math.min(timeS, (peak - entry) / acceleration);
  return risingS * (entry + (acceleration * risingS) / 2) + peak * (timeS - risingS);
}

/** Fills every row but the last. */
function sample(legs: readonly TimedLeg[], count: number, stepS: number, width: number): Float64Array {
  const points = new Float64Array(count * width);
  let row = 0;
  let startS = 0;
  for (const leg of legs) {
    for (; row < count - 1 && (row + 1) * stepS <= startS + leg.durationS; row++) {
      const distance = distanceAt(leg, (row + 1) * stepS - startS);
      for (let joint = 0; joint < width; joint++) {
        points[row * width + joint] = leg.from[joint] + distance * leg.direction[joint];
      }
    }
    startS += leg.durationS;
  }
  return points;
}
