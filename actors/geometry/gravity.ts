import type { Kinematics } from "./kinematics.ts";
import type { Inertial, LinkJoint, RobotModel, Vec3 } from "./model.ts";
import { carry, rotate, type Transform, transformOf } from "./transform.ts";

interface Mounting {
  readonly gravityMps2: Vec3;
  readonly payload?: Inertial;
}

/** Each link's mass. A payload stands in for the tool's link and all that this carries. */
function inertialsOf({ links, frames, tool }: RobotModel, payload?: Inertial): (Inertial | undefined)[] {
  if (!payload) return links.map(({ inertial }) => inertial);
  const { link: toolLink, pose } = frames[tool];
  const isBeyond = (link: number): boolean => link > toolLink && isFrom(links[link].parent);
  const isFrom = (link: number): boolean => link === toolLink || isBeyond(link);
  const at = Float64Array.from(payload.atM);
  carry(transformOf(pose), at, at);
  const inertials = links.map(({ inertial }, link) => (isBeyond(link) ? undefined : inertial));
  inertials[toolLink] = { massKg: payload.massKg, atM: [at[0], at[1], at[2]] };
  return inertials;
}

interface Carrier {
  readonly parent: number;
  readonly joint: LinkJoint | null;
  readonly axis: Float64Array;
  readonly anchor: Float64Array;
  readonly massKg: number;
  readonly centreM: Float64Array;
}

/** The joint torques that carry the arm's weight. Allocates nothing. */
export class Gravity {
  private readonly links: readonly Carrier[];
  private readonly gravity: Float64Array;
  /** For each link with all that it carries: the mass, then mass times its centre in the base frame. */
  private readonly loads: Float64Array;
  private readonly point = new Float64Array(3);
  private readonly axis = new Float64Array(3);

  constructor(model: RobotModel, { gravityMps2, payload }: Mounting) {
    const inertials = inertialsOf(model, payload);
    this.links = model.links.map(({ parent, joint }, link) => ({
      parent,
      joint,
      axis: Float64Array.from(joint?.axis ?? [0, 0, 0]),
      anchor: Float64Array.from(joint?.anchor ?? [0, 0, 0]),
      massKg: inertials[link]?.massKg ?? 0,
      centreM: Float64Array.from(inertials[link]?.atM ?? [0, 0, 0]),
    }));
    this.gravity = Float64Array.from(gravityMps2);
    this.loads = new Float64Array(4 * model.links.length);
  }

  /** At the pose that `placed` was last updated to. */
  torque(placed: Kinematics, out: Float64Array): void {
    const { links, loads, point } = this;
    loads.fill(0);
    out.fill(0);
    for (let link = links.length - 1; link >= 0; link--) {
      const { parent, massKg, centreM } = links[link];
      const transform = placed.linkTransform(link);
      carry(transform, centreM, point);
      loads[4 * link] += massKg;
      for (let i = 0; i < 3; i++) loads[4 * link + 1 + i] += massKg * point[i];
      if (parent >= 0) for (let i = 0; i < 4; i++) loads[4 * parent + i] += loads[4 * link + i];
      this.addJoint(link, transform, out);
    }
  }

  private addJoint(link: number, transform: Transform, out: Float64Array): void {
    const { loads, point, axis, gravity: g } = this;
    const carrier = this.links[link];
    const { joint } = carrier;
    if (!joint) return;
    const massKg = loads[4 * link];
    rotate(transform, carrier.axis, axis);
    if (joint.kind === "slide") {
      out[joint.source] -= joint.multiplier * massKg * (axis[0] * g[0] + axis[1] * g[1] + axis[2] * g[2]);
      return;
    }
    carry(transform, carrier.anchor, point);
    const x = loads[4 * link + 1] - massKg * point[0];
    const y = loads[4 * link + 2] - massKg * point[1];
    const z = loads[4 * link + 3] - massKg * point[2];
    out[joint.source] -=
      joint.multiplier *
      (axis[0] * (y * g[2] - z * g[1]) + axis[1] * (z * g[0] - x * g[2]) + axis[2] * (x * g[1] - y * g[0]));
  }
}
