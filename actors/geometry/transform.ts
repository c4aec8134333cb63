import type { Pose, Vec3 } from "./model.ts";
import { rotateVector } from "./pose.ts";

/** A pose as twelve numbers, for hot loops: a row-major rotation, then a position. */
export type Transform = Float64Array;

function transformFrom(x: Vec3, y: Vec3, z: Vec3, position: Vec3): Transform {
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

/** `b` as seen from `a`. `out` must be neither. */
export function relativeTransform(a: Transform, b: Transform, out: Transform): void {
  for (let row = 0; row < 3; row++) {
    const x = a[row];
    const y = a[3 + row];
    const z = a[6 + row];
    out[3 * row] = x * b[0] + y * b[3] + z * b[6];
    out[3 * row + 1] = x * b[1] + y * b[4] + z * b[7];
    out[3 * row + 2] = x * b[2] + y * b[5] + z * b[8];
    out[9 + row] = x * (b[9] - a[9]) + y * (b[10] - a[10]) + z * (b[11] - a[11]);
  }
}

// In all four, `out` may be the input.

export function rotate(t: Transform, v: Float64Array, out: Float64Array): void {
  const x = v[0];
  const y = v[1];
  const z = v[2];
  out[0] = t[0] * x + t[1] * y + t[2] * z;
  out[1] = t[3] * x + t[4] * y + t[5] * z;
  out[2] = t[6] * x + t[7] * y + t[8] * z;
}

export function rotateBack(t: Transform, v: Float64Array, out: Float64Array): void {
  const x = v[0];
  const y = v[1];
  const z = v[2];
  out[0] = t[0] * x + t[3] * y + t[6] * z;
  out[1] = t[1] * x + t[4] * y + t[7] * z;
  out[2] = t[2] * x + t[5] * y + t[8] * z;
}

export function carry(t: Transform, point: Float64Array, out: Float64Array): void {
  rotate(t, point, out);
  for (let axis = 0; axis < 3; axis++) out[axis] += t[9 + axis];
}

export function carryBack(t: Transform, point: Float64Array, out: Float64Array): void {
  for (let axis = 0; axis < 3; axis++) out[axis] = point[axis] - t[9 + axis];
  rotateBack(t, out, out);
}
