import type { Quaternion } from "../geometry/model.ts";
import {
  quaternionFromRotation,
  quaternionFromRotationVector,
  quaternionFromRpy,
  rotateVector,
} from "../geometry/pose.ts";

export const ROTATION_FORMS = ["rotvec", "rpy", "wxyz", "xyzw", "6d", "6dRows", "none"] as const;
export type RotationForm = (typeof ROTATION_FORMS)[number];

interface Rotation {
  /** A name for each of its numbers. */
  readonly axes: readonly string[];
  /** Whether those numbers are angles, which have a unit and can be scaled. */
  readonly isAngles: boolean;
  /** Null if the numbers are no rotation. */
  read(numbers: readonly number[]): Quaternion | null;
  write(turn: Quaternion): number[];
}

/** A policy's unit vectors are never exact. One that is further off than this is something else. */
const LENGTH_TOLERANCE = 0.5;

function normalised(numbers: readonly number[]): number[] | null {
  const length = Math.hypot(...numbers);
  return Math.abs(length - 1) > LENGTH_TOLERANCE ? null : numbers.map((value) => value / length);
}

function readQuaternion(wxyz: readonly number[]): Quaternion | null {
  return normalised(wxyz) as Quaternion | null;
}

function readColumns(numbers: readonly number[]): Quaternion | null {
  const a = normalised(numbers.slice(0, 3));
  if (!a) return null;
  const along = a[0] * numbers[3] + a[1] * numbers[4] + a[2] * numbers[5];
  const b = normalised(a.map((value, axis) => numbers[3 + axis] - along * value));
  if (!b) return null;
  const c = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
  return quaternionFromRotation([0, 1, 2].flatMap((row) => [a[row], b[row], c[row]]));
}

function writeColumns(turn: Quaternion): number[] {
  return [...rotateVector(turn, [1, 0, 0]), ...rotateVector(turn, [0, 1, 0])];
}

function inverse([w, x, y, z]: Quaternion): Quaternion {
  return [w, -x, -y, -z];
}

/** It keeps the quaternion's sign, so the angle runs on past a half turn. */
function writeRotationVector([w, ...axis]: Quaternion): number[] {
  const sine = Math.hypot(...axis);
  return axis.map((part) => (sine === 0 ? 0 : (2 * Math.atan2(sine, w) * part) / sine));
}

function writeRpy(turn: Quaternion): number[] {
  const [xx, xy, xz, yx, yy, yz] = writeColumns(turn);
  const level = Math.hypot(xx, xy);
  const pitch = Math.atan2(-xz, level);
  // Straight up or down, roll and yaw are the same turn.
  if (level < 1e-9) return [0, pitch, Math.atan2(-yx, yy)];
  return [Math.atan2(yz, xx * yy - xy * yx), pitch, Math.atan2(xy, xx)];
}

const SIX = ["r0", "r1", "r2", "r3", "r4", "r5"];

export const ROTATIONS: Readonly<Record<RotationForm, Rotation>> = {
  rotvec: {
    axes: ["rx", "ry", "rz"],
    isAngles: true,
    read: quaternionFromRotationVector,
    write: writeRotationVector,
  },
  rpy: { axes: ["roll", "pitch", "yaw"], isAngles: true, read: quaternionFromRpy, write: writeRpy },
  wxyz: { axes: ["qw", "qx", "qy", "qz"], isAngles: false, read: readQuaternion, write: (turn) => [...turn] },
  xyzw: {
    axes: ["qx", "qy", "qz", "qw"],
    isAngles: false,
    read: ([x, y, z, w]) => readQuaternion([w, x, y, z]),
    write: ([w, x, y, z]) => [x, y, z, w],
  },
  "6d": { axes: SIX, isAngles: false, read: readColumns, write: writeColumns },
  "6dRows": {
    axes: SIX,
    isAngles: false,
    read(numbers) {
      const transposed = readColumns(numbers);
      return transposed && inverse(transposed);
    },
    write: (turn) => writeColumns(inverse(turn)),
  },
  none: { axes: [], isAngles: false, read: () => [1, 0, 0, 0], write: () => [] },
};

/** Of the two quaternions of a rotation, the one on the side of `near`. By default its largest part is positive. */
export function onSideOf(turn: Quaternion, near?: Quaternion): Quaternion {
  const side = near
    ? turn.reduce((sum, part, index) => sum + part * near[index], 0)
    : turn.reduce((largest, part) => (Math.abs(part) > Math.abs(largest) ? part : largest));
  return side < 0 ? [-turn[0], -turn[1], -turn[2], -turn[3]] : turn;
}
