import { Convex } from "../distance/convex.ts";
import type { Kinematics } from "../kinematics.ts";
import type { Pose, Solid } from "../model.ts";
import { carry, composeTransforms, type Transform, transformOf } from "../transform.ts";
import { type Vector, vector } from "../vector.ts";

/** One convex solid, fixed to a link or (as link -1) to the base frame. */
export class Body {
  readonly name: string;
  readonly link: number;
  readonly convex: Convex;
  /** The box around it, in its link's frame: the least x, y and z, and then the greatest. */
  readonly bounds = new Float64Array(6);
  private readonly inLink: Transform;
  private readonly placed = new Float64Array(12);

  constructor(name: string, link: number, solid: Solid) {
    this.name = name;
    this.link = link;
    this.convex = Convex.of(solid.shape);
    this.inLink = transformOf(solid.pose);
    this.findBounds();
  }

  /** Puts it elsewhere on its link. Pairs that hold it must forget what they measured. */
  moveTo(pose: Pose): void {
    this.inLink.set(transformOf(pose));
    this.findBounds();
  }

  /** Its pose in the base frame, valid until the next call. */
  place(kinematics: Kinematics): Transform {
    if (this.link < 0) return this.inLink;
    composeTransforms(kinematics.linkTransform(this.link), this.inLink, this.placed);
    return this.placed;
  }

  /** Of the box around its core, when it has this pose. */
  corners(transform: Transform): Vector[] {
    const { centre, halfSizeM } = this.convex;
    return [0, 1, 2, 3, 4, 5, 6, 7].map((signs) => {
      const corner = vector();
      for (let axis = 0; axis < 3; axis++)
        corner[axis] = centre[axis] + ((signs >> axis) & 1 ? 1 : -1) * halfSizeM[axis];
      carry(transform, corner, corner);
      return corner;
    });
  }

  private findBounds(): void {
    const { bounds, convex, inLink } = this;
    if (convex.isPlane) {
      bounds.fill(-Infinity, 0, 3).fill(Infinity, 3);
      return;
    }
    const { centre, halfSizeM, paddingM } = convex;
    carry(inLink, centre, bounds);
    for (let axis = 0; axis < 3; axis++) {
      let halfM = paddingM;
      for (let own = 0; own < 3; own++) halfM += Math.abs(inLink[3 * axis + own]) * halfSizeM[own];
      bounds[axis + 3] = bounds[axis] + halfM;
      bounds[axis] -= halfM;
    }
  }
}
