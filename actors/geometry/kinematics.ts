import type { Link, LinkJoint, Pose, RobotModel } from "./model.ts";
import {
  composePoses,
  IDENTITY_POSE,
  quaternionFromRotation,
  quaternionFromRotationVector,
  rotateVector,
} from "./pose.ts";
import { composeTransforms, type Transform, transformOf } from "./transform.ts";

/** A link's pose in its parent's frame when its joint has moved by `amount`. */
function poseInParent({ pose, joint }: Link, amount: number): Pose {
  if (!joint) return pose;
  const along = [joint.axis[0] * amount, joint.axis[1] * amount, joint.axis[2] * amount] as const;
  if (joint.kind === "slide") return composePoses(pose, { ...IDENTITY_POSE, position: along });
  const quaternion = quaternionFromRotationVector(along);
  const [x, y, z] = rotateVector(quaternion, joint.anchor);
  const position = [joint.anchor[0] - x, joint.anchor[1] - y, joint.anchor[2] - z] as const;
  return composePoses(pose, { position, quaternion });
}

/** One link's place in the base frame. In its parent's it is `constant + u × first + v × second`. */
class PlacedLink {
  readonly transform = new Float64Array(12);
  private readonly joint: LinkJoint | null;
  private readonly parent: Transform;
  private readonly isHinge: boolean;
  private readonly constant: Transform;
  private readonly first: Transform;
  private readonly second: Transform;
  private readonly local = new Float64Array(12);

  constructor(link: Link, parent: Transform) {
    const at = (amount: number): Transform => transformOf(poseInParent(link, amount));
    const [zero, halfTurn] = [at(0), at(Math.PI)];
    this.joint = link.joint && { ...link.joint };
    this.parent = parent;
    this.isHinge = link.joint?.kind === "hinge";
    this.constant = this.isHinge ? zero.map((value, i) => (value + halfTurn[i]) / 2) : zero;
    this.first = zero.map((value, i) => value - this.constant[i]);
    this.second = at(this.isHinge ? Math.PI / 2 : 1).map((value, i) => value - this.constant[i]);
  }

  update(q: ArrayLike<number>): void {
    const { joint, constant, first, second, local } = this;
    if (joint) {
      const amount = joint.multiplier * q[joint.source] + joint.offset;
      const u = this.isHinge ? Math.cos(amount) : 0;
      const v = this.isHinge ? Math.sin(amount) : amount;
      for (let i = 0; i < 12; i++) local[i] = constant[i] + u * first[i] + v * second[i];
    }
    composeTransforms(this.parent, joint ? local : constant, this.transform);
  }

  /** Adds what this link's joint contributes to the 6×n Jacobian of a point that it carries. */
  addColumn(sign: number, point: Float64Array, count: number, out: Float64Array): void {
    if (!this.joint) return;
    const t = this.transform;
    const { axis, anchor, source } = this.joint;
    const multiplier = sign * this.joint.multiplier;
    const x = multiplier * (t[0] * axis[0] + t[1] * axis[1] + t[2] * axis[2]);
    const y = multiplier * (t[3] * axis[0] + t[4] * axis[1] + t[5] * axis[2]);
    const z = multiplier * (t[6] * axis[0] + t[7] * axis[1] + t[8] * axis[2]);
    const axisRow = source + (this.isHinge ? 3 * count : 0);
    out[axisRow] += x;
    out[axisRow + count] += y;
    out[axisRow + 2 * count] += z;
    if (!this.isHinge) return;
    const rx = point[0] - (t[0] * anchor[0] + t[1] * anchor[1] + t[2] * anchor[2] + t[9]);
    const ry = point[1] - (t[3] * anchor[0] + t[4] * anchor[1] + t[5] * anchor[2] + t[10]);
    const rz = point[2] - (t[6] * anchor[0] + t[7] * anchor[1] + t[8] * anchor[2] + t[11]);
    out[source] += y * rz - z * ry;
    out[source + count] += z * rx - x * rz;
    out[source + 2 * count] += x * ry - y * rx;
  }
}

/** Forward kinematics in the base frame. Only `toolPose` allocates. */
export class Kinematics {
  readonly toolPosition: Float64Array;
  /** Row-major. */
  readonly toolRotation: Float64Array;
  private readonly model: RobotModel;
  private readonly base = transformOf(IDENTITY_POSE);
  private readonly links: PlacedLink[] = [];
  private readonly tool = new Float64Array(12);
  private readonly toolLink: number;
  private readonly toolInLink: Transform;

  constructor(model: RobotModel) {
    this.model = model;
    for (const link of model.links) this.links.push(new PlacedLink(link, this.linkTransform(link.parent)));
    this.toolLink = model.frames[model.tool].link;
    this.toolInLink = transformOf(model.frames[model.tool].pose);
    this.toolRotation = this.tool.subarray(0, 9);
    this.toolPosition = this.tool.subarray(9);
    this.update(new Float64Array(model.joints.length));
  }

  update(q: ArrayLike<number>): void {
    const { links } = this;
    for (let link = 0; link < links.length; link++) links[link].update(q);
    composeTransforms(this.linkTransform(this.toolLink), this.toolInLink, this.tool);
  }

  /** A live view, which every `update` rewrites. Link -1 is the base frame. */
  linkTransform(link: number): Transform {
    return link < 0 ? this.base : this.links[link].transform;
  }

  toolPose(): Pose {
    const at = this.toolPosition;
    return { position: [at[0], at[1], at[2]], quaternion: quaternionFromRotation(this.toolRotation) };
  }

  /** 6×n, row-major: the tool point's linear rows, then the angular ones. */
  jacobian(out: Float64Array): void {
    this.pointJacobian(this.toolLink, this.toolPosition, out);
  }

  /** The same for any point that `link` carries, as it moves relative to `observer`. Axes are the base's. */
  pointJacobian(link: number, point: Float64Array, out: Float64Array, observer = -1): void {
    const { joints, links } = this.model;
    for (let i = 0; i < 6 * joints.length; i++) out[i] = 0;
    // Parents come first, so stepping up from the later link meets the common ancestor.
    for (let near = link, far = observer; near !== far; ) {
      this.links[Math.max(near, far)].addColumn(near > far ? 1 : -1, point, joints.length, out);
      if (near > far) near = links[near].parent;
      else far = links[far].parent;
    }
  }
}
