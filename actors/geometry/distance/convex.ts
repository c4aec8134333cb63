import type { Shape } from "../model.ts";
import { type Vector, vector } from "../vector.ts";
import { Hull } from "./hull.ts";

/** A shape as a convex core grown by `paddingM`. A sphere's core is a point, and a capsule's a segment. */
export class Convex {
  private static readonly built = new WeakMap<Shape, Convex>();
  readonly isPlane: boolean;
  readonly paddingM: number;
  /** The box around the core, in the shape's frame. */
  readonly centre = vector();
  readonly halfSizeM = vector();
  private readonly isCylinder: boolean;
  private readonly hull: Hull | null;

  /** Indexing a hull takes milliseconds, so every user of a shape shares one. */
  static of(shape: Shape): Convex {
    const convex = Convex.built.get(shape) ?? new Convex(shape);
    Convex.built.set(shape, convex);
    return convex;
  }

  private constructor(shape: Shape) {
    this.isPlane = shape.kind === "plane";
    this.isCylinder = shape.kind === "cylinder";
    this.paddingM = shape.kind === "sphere" || shape.kind === "capsule" ? shape.radiusM : 0;
    this.hull = shape.kind === "hull" ? new Hull(shape.vertices) : null;
    if (shape.kind === "box") this.halfSizeM.set(shape.halfSizeM);
    if (shape.kind === "capsule") this.halfSizeM[2] = shape.halfLengthM;
    if (shape.kind === "cylinder") this.halfSizeM.set([shape.radiusM, shape.radiusM, shape.halfLengthM]);
    if (shape.kind === "plane") this.halfSizeM.set([Infinity, Infinity, 0]);
    if (this.hull) this.fitBox(this.hull);
  }

  /** The point of the core that lies farthest in a direction. For a plane, its origin. */
  support(direction: Vector, out: Vector): void {
    if (this.hull) {
      this.hull.support(direction, out);
      return;
    }
    const half = this.halfSizeM;
    for (let axis = 0; axis < 3; axis++)
      out[axis] = this.isPlane ? 0 : direction[axis] < 0 ? -half[axis] : half[axis];
    if (!this.isCylinder) return;
    const radial = Math.sqrt(direction[0] * direction[0] + direction[1] * direction[1]);
    out[0] = radial > 0 ? (half[0] * direction[0]) / radial : half[0];
    out[1] = radial > 0 ? (half[0] * direction[1]) / radial : 0;
  }

  clampToBox(point: Vector): void {
    const { centre, halfSizeM } = this;
    for (let axis = 0; axis < 3; axis++) {
      point[axis] = Math.max(
        centre[axis] - halfSizeM[axis],
        Math.min(centre[axis] + halfSizeM[axis], point[axis]),
      );
    }
  }

  private fitBox(hull: Hull): void {
    const [high, low] = [vector(), vector()];
    for (let axis = 0; axis < 3; axis++) {
      hull.support(vector().fill(1, axis, axis + 1), high);
      hull.support(vector().fill(-1, axis, axis + 1), low);
      this.centre[axis] = (high[axis] + low[axis]) / 2;
      this.halfSizeM[axis] = (high[axis] - low[axis]) / 2;
    }
  }
}
