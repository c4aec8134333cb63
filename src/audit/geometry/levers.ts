import type { Cell } from "../../../actors/cell/cell.ts";
import type { LinkJoint, Shape, Solid } from "../../../actors/geometry/model.ts";

/** How far past its range a slide is allowed for. */
const SLIDE_OVERRUN_M = 0.1;

/** Something on a link, or on the base frame as link -1, all of it within `reachM` of that one's origin. */
export interface Mounted {
  readonly link: number;
  readonly reachM: number;
}

function radiusOf(shape: Shape): number {
  if (shape.kind === "plane") return 0;
  if (shape.kind === "sphere") return shape.radiusM;
  if (shape.kind === "box") return Math.hypot(...shape.halfSizeM);
  if (shape.kind !== "hull") return shape.radiusM + shape.halfLengthM;
  const { vertices } = shape;
  let radiusM = 0;
  for (let i = 0; i < vertices.length; i += 3)
    radiusM = Math.max(radiusM, Math.hypot(vertices[i], vertices[i + 1], vertices[i + 2]));
  return radiusM;
}

export function reachOf({ shape, pose }: Solid): number {
  return Math.hypot(...pose.position) + radiusOf(shape);
}

/** The link and all that carry it, tip first. */
function lineOf({ model }: Cell, link: number): number[] {
  const line = [];
  for (let at = link; at >= 0; at = model.links[at].parent) line.push(at);
  return line;
}

function strokeOf({ limits }: Cell, { source, multiplier, offset }: LinkJoint): number {
  const farthest = Math.max(Math.abs(limits.lower[source]), Math.abs(limits.upper[source])) + SLIDE_OVERRUN_M;
  return Math.abs(multiplier) * farthest + Math.abs(offset);
}

export interface Leverage {
  /** The joints between the two. */
  readonly joints: readonly LinkJoint[];
  /** By commanded joint: the most that a radian or metre of it changes their distance, in any posture. */
  readonly levers: Float64Array;
}

export function leverageOf(cell: Cell, a: Mounted, b: Mounted): Leverage {
  const levers = new Float64Array(cell.limits.joints.length);
  const joints: LinkJoint[] = [];
  const climb = (from: Mounted, other: Mounted): void => {
    const shared = lineOf(cell, other.link);
    let { reachM } = from;
    for (const link of lineOf(cell, from.link).filter((one) => !shared.includes(one))) {
      const { joint, pose } = cell.model.links[link];
      if (joint) {
        const anchorM = Math.hypot(...joint.anchor);
        joints.push(joint);
        levers[joint.source] += Math.abs(joint.multiplier) * (joint.kind === "hinge" ? reachM + anchorM : 1);
        reachM += joint.kind === "hinge" ? 2 * anchorM : strokeOf(cell, joint);
      }
      reachM += Math.hypot(...pose.position);
    }
  };
  climb(a, b);
  climb(b, a);
  return { joints, levers };
}
