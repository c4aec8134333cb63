import { Convex } from "../distance/convex.ts";
import type { Kinematics } from "../kinematics.ts";
import type { Pose, Solid } from "../model.ts";
import { composeTransforms, type Transform, transformOf } from "../transform.ts";

/** One convex solid, fixed to a link or (as link -1) to the base frame. */
export class Body {
  readonly name: string;
  readonly link: number;
  readonly convex: Convex;
  private readonly inLink: Transform;
  private readonly placed = new Float64Array(12);

  constructor(name: string, link: number, solid: Solid) {
    this.name = name;
    this.link = link;
    this.convex = Convex.of(solid.shape);
    this.inLink = transformOf(solid.pose);
  }

  /** Puts it elsewhere on its link. Pairs that hold it must forget what they measured. */
  moveTo(pose: Pose): void {
    this.inLink.set(transformOf(pose));
  }

  /** Its pose in the base frame, valid until the next call. */
  place(kinematics: Kinematics): Transform {
    if (this.link < 0) return this.inLink;
    composeTransforms(kinematics.linkTransform(this.link), this.inLink, this.placed);
    return this.placed;
  }
}
