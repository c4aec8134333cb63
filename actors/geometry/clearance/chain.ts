import type { LinkJoint, RobotModel } from "../model.ts";
import { carry, rotate } from "../transform.ts";
import { cross, length, subtract, type Vector, vector } from "../vector.ts";
import type { Body } from "./body.ts";
import type { Scene } from "./scene.ts";

/** Lever arms stay true for a slide that is found this far outside its range. */
const SLIDE_OVERRUN_M = 0.02;

export interface PlacedJoint {
  readonly link: number;
  readonly joint: LinkJoint;
}

/** The joints on the way from one link to another, in that order. */
export function jointsBetween({ links }: RobotModel, from: number, to: number): PlacedJoint[] {
  const up: PlacedJoint[] = [];
  const down: PlacedJoint[] = [];
  for (let near = from, far = to; near !== far; ) {
    const link = Math.max(near, far);
    const { joint, parent } = links[link];
    if (joint) (near > far ? up : down).push({ link, joint });
    if (near > far) near = parent;
    else far = parent;
  }
  return up.concat(down.reverse());
}

/** Bounds, true in every posture, on how a body's core moves as seen from another link. */
export class Chain {
  /** For each joint on the way, from the body outwards: its place in a joint vector, */
  readonly sources: Int32Array;
  /** the most that a point of the body moves per unit of it, */
  readonly leversM: Float64Array;
  /** and how far the body turns per unit of it. */
  readonly turnsRad: Float64Array;
  /** Set by `measure`: the longest way that any point goes. */
  travelM = 0;
  /** Set by `measure`: the largest second derivative of any point, over a step that takes unit time. */
  curveM = 0;
  /** Set by `measure`. */
  turnRad = 0;

  constructor(body: Body, observer: number, scene: Scene) {
    const joints = jointsBetween(scene.model, body.link, observer);
    this.sources = new Int32Array(joints.length);
    this.leversM = new Float64Array(joints.length);
    this.turnsRad = new Float64Array(joints.length);
    // The body stays within `reachM` of the hull of `points`, which are fixed beside the next joint.
    let points = body.corners(body.place(scene.home));
    let reachM = 0;
    for (const [index, { link, joint }] of joints.entries()) {
      const gain = Math.abs(joint.multiplier);
      this.sources[index] = joint.source;
      if (joint.kind === "slide") {
        const { lower, upper } = scene.limits;
        reachM += gain * (Math.max(-lower[joint.source], upper[joint.source]) + SLIDE_OVERRUN_M);
        this.leversM[index] = gain;
        continue;
      }
      const { anchor, fromAxisM, fromAnchorM } = spreadAround({ link, joint }, points, scene);
      this.leversM[index] = gain * (reachM + fromAxisM);
      this.turnsRad[index] = gain;
      reachM += fromAnchorM;
      points = [anchor];
    }
  }

  /** Sizes up the straight step between two joint vectors. */
  measure(from: Float64Array, to: Float64Array): void {
    const { sources, leversM, turnsRad } = this;
    let travelM = 0;
    let curveM = 0;
    let turnRad = 0;
    for (let i = 0; i < sources.length; i++) {
      const step = Math.abs(to[sources[i]] - from[sources[i]]);
      // A hinge swings its own motion round, and that of every joint nearer the body twice.
      curveM += turnsRad[i] * step * (2 * travelM + leversM[i] * step);
      travelM += leversM[i] * step;
      turnRad += turnsRad[i] * step;
    }
    this.travelM = travelM;
    this.curveM = curveM;
    this.turnRad = turnRad;
  }
}

function spreadAround(
  { link, joint }: PlacedJoint,
  points: readonly Vector[],
  scene: Scene,
): { anchor: Vector; fromAxisM: number; fromAnchorM: number } {
  const [anchor, axis, arm] = [new Float64Array(joint.anchor), new Float64Array(joint.axis), vector()];
  carry(scene.home.linkTransform(link), anchor, anchor);
  rotate(scene.home.linkTransform(link), axis, axis);
  let fromAxisM = 0;
  let fromAnchorM = 0;
  for (const point of points) {
    subtract(point, anchor, arm);
    fromAnchorM = Math.max(fromAnchorM, length(arm));
    cross(arm, axis, arm);
    fromAxisM = Math.max(fromAxisM, length(arm));
  }
  return { anchor, fromAxisM, fromAnchorM };
}
