import type { Cell } from "../../cell/cell.ts";
import type { PerAxis } from "../../cell/contact-laws.ts";
import { poseOf } from "../../cell/resolve-world.ts";
import type { Kinematics } from "../../geometry/kinematics.ts";
import type { Placement } from "../../geometry/placement.ts";
import { IDENTITY_POSE } from "../../geometry/pose.ts";
import { rotate, rotateBack, transformOf } from "../../geometry/transform.ts";
import { addScaled, copy, dot, type Vector } from "../../geometry/vector.ts";

/** A named frame's rotation in the base frame. The tool's is a live view. */
export function rotationOf(
  frame: string,
  { world }: Cell,
  kinematics: Kinematics,
  placement: Placement,
): Float64Array {
  if (frame === "tool") return kinematics.toolRotation;
  return transformOf(frame === "base" ? IDENTITY_POSE : placement.toArm(poseOf(world.frames[frame])));
}

export function gainsOf(gain: PerAxis): Vector {
  return Float64Array.from(typeof gain === "number" ? [gain, gain, gain] : gain);
}

/** Applies gains that are given for each axis of a frame to vectors in the base frame. */
export class Axes {
  /** `forceAxis` is n, a live unit vector: S_f = nnᵀ and S_p = I − S_f. Without one, S_p = I. */
  constructor(
    private readonly rotation: Float64Array,
    readonly forceAxis: Vector | null,
  ) {}

  /** S_p·R·diag(gains)·Rᵀ·S_p·v + forceGain·S_f·v. `out` may be `v`. */
  apply(gains: Vector, forceGain: number, v: Vector, out: Vector): void {
    const { rotation, forceAxis } = this;
    const along = forceAxis ? dot(v, forceAxis) : 0;
    copy(v, out);
    if (forceAxis) addScaled(out, -along, forceAxis);
    rotateBack(rotation, out, out);
    for (let axis = 0; axis < 3; axis++) out[axis] *= gains[axis];
    rotate(rotation, out, out);
    this.select(out, forceGain * along);
  }

  /** v = S_p·v + along·n. */
  select(v: Vector, along: number): void {
    const { forceAxis } = this;
    if (forceAxis) addScaled(v, along - dot(v, forceAxis), forceAxis);
  }
}
