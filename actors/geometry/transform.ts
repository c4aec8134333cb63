import type { Pose, Vec3 } from "./model.ts";
import { rotateVector } from "./pose.ts";

/** A pose as twelve numbers, for hot loops: a row-major rotation, then a position. */
export type Transform = Float64Array;

export function transformFrom(x: Vec3, y: Vec3, z: Vec3, position: Vec3): Transform {
  return Float64Array.of(x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2], ...position);
}

export function transformOf({ position, quaternion }: Pose): Transform {
  return transformFrom(
    rotateVector(quaternion, [1, 0, 0]),
    rotateVector(quaternion, [0, 1, 0]),
    rotateVector(quaternion, [0, 0, 1]),
    position,
  );
}

/** `out` must be neither `a` nor `b`. */
export function composeTransforms(a: Transform, b: Transform, out: Transform): void {
  for (let row = 0; row < 3; row++) {
    const x = a[3 * row];
    const y = a[3 * row + 1];
    const z = a[3 * row + 2];
    out[3 * row] = x * b[0] + y * b[3] + z * b[6];
    out[3 * row + 1] = x * b[1] + y * b[4] + z * b[7];
    out[3 * row + 2] = x * b[2] + y * b[5] + z * b[8];
    out[9 + row] = x * b[9] + y * b[10] + z * b[11] + a[9 + row];
  }
}
