import type { ReasonCode } from "../../machines/reasons.ts";
import type { Timing } from "./retime.ts";
import type { Route } from "./route.ts";

/**
 * A uniform cubic B-spline with a knot for the origin and one for each action. A place on it is counted
 * in knots, so action `i` is at place `i + 1`. It starts on its first control point and ends on its last.
 */
export class Path {
  /** The control points, `count` rows of `width`. They may be bent in place before retiming. */
  readonly points: Float64Array;
  /** The origin and the actions as they were proposed, in the same layout. */
  readonly raw: Float64Array;
  /** The route's, or after a blend their average with the older ones. */
  readonly demands: Float64Array | undefined;
  readonly count: number;
  readonly width: number;
  readonly stepMs: number;
  readonly kind: Route["kind"];
  /** The highest rate of the clock at each control point. It may be lowered before retiming. */
  readonly rateCaps: Float64Array;
  /** The constraint that bent or capped each control point. */
  readonly bindings: (ReasonCode | null)[];
  /** The furthest that an action of an arm joint lay outside the range. */
  clampedBy: { joint: number; distance: number } | null = null;
  /** What slowed the path most, if it was slowed materially. Starting and ending at rest do not count. */
  slowedBy: ReasonCode | null = null;
  /** After a blend: up to which place older actions are part of it, and when the oldest of them dies. */
  borrowed: { untilPlace: number; deadlineMs: number } | null = null;
  timing: Timing | null = null;

  constructor(route: Route) {
    this.width = route.origin.length;
    this.count = route.count + 1;
    this.stepMs = route.stepMs;
    this.kind = route.kind;
    this.raw = new Float64Array(this.count * this.width);
    this.raw.set(route.origin);
    this.raw.set(route.points.subarray(0, route.count * this.width), this.width);
    this.points = this.raw.slice();
    this.demands = route.demands?.slice();
    this.rateCaps = new Float64Array(this.count).fill(1);
    this.bindings = new Array(this.count).fill(null);
  }

  get end(): number {
    return this.count - 1;
  }

  /** The spline at `place`. Before its start it goes on in a straight line. */
  positionAt(place: number, out: Float64Array): void {
    const { points, width, end } = this;
    const knot = Math.max(0, Math.min(end, Math.floor(place)));
    const part = knot === end ? 0 : place - knot;
    const curved = Math.max(0, part);
    // Working from differences keeps a still joint exactly still.
    const nearWeight = knot === 0 || knot === end ? 0 : (1 - curved) ** 3 / 6;
    const farWeight = knot + 1 >= end ? 0 : (curved * curved * curved) / 6;
    const here = knot * width;
    const before = Math.max(0, knot - 1) * width;
    const after = Math.min(end, knot + 1) * width;
    const beyond = Math.min(end, knot + 2) * width;
    for (let joint = 0; joint < width; joint++) {
      const point = points[here + joint];
      const rise = points[after + joint] - point;
      const nearBend = rise - (point - points[before + joint]);
      const farBend = points[beyond + joint] - points[after + joint] - rise;
      out[joint] = point + (part * rise + nearWeight * nearBend + farWeight * farBend);
    }
  }

  /** The second difference of one joint's control points, which is zero at both ends. */
  bendAt(knot: number, joint: number): number {
    if (knot <= 0 || knot >= this.end) return 0;
    const { points, width } = this;
    const at = knot * width + joint;
    return points[at + width] - points[at] - (points[at] - points[at - width]);
  }

  /** The proposed actions at `place`, joined by straight lines. */
  proposedAt(place: number, out: Float64Array): void {
    for (let joint = 0; joint < this.width; joint++) out[joint] = this.between(this.raw, place, joint);
  }

  /** A gripper's target. A policy's origin is passed over: going to the measured width would ease a grip. */
  gripAt(place: number, joint: number): number {
    return this.between(this.points, this.kind === "policy" ? Math.max(1, place) : place, joint);
  }

  private between(rows: Float64Array, place: number, joint: number): number {
    const knot = Math.floor(place);
    const at = knot * this.width + joint;
    return knot >= this.count - 1 ? rows[at] : rows[at] + (place - knot) * (rows[at + this.width] - rows[at]);
  }
}
