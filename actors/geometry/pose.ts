import type { Pose, Quaternion, Vec3 } from "./model.ts";

export const IDENTITY_POSE: Pose = { position: [0, 0, 0], quaternion: [1, 0, 0, 0] };

export function multiplyQuaternions(a: Quaternion, b: Quaternion): Quaternion {
  return [
    a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
    a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
    a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
    a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
  ];
}

function conjugate(q: Quaternion): Quaternion {
  return [q[0], -q[1], -q[2], -q[3]];
}

export function rotateVector(quaternion: Quaternion, v: Vec3): Vec3 {
  const [w, x, y, z] = quaternion;
  // Dividing by the norm keeps a quaternion typed to three digits from stretching things.
  const scale = 2 / (w * w + x * x + y * y + z * z);
  const tx = scale * (y * v[2] - z * v[1]);
  const ty = scale * (z * v[0] - x * v[2]);
  const tz = scale * (x * v[1] - y * v[0]);
  return [v[0] + w * tx + y * tz - z * ty, v[1] + w * ty + z * tx - x * tz, v[2] + w * tz + x * ty - y * tx];
}

/** `b`, given in the frame of `a`, in the frame that `a` is given in. */
export function composePoses(a: Pose, b: Pose): Pose {
  const [x, y, z] = rotateVector(a.quaternion, b.position);
  return {
    position: [a.position[0] + x, a.position[1] + y, a.position[2] + z],
    quaternion: multiplyQuaternions(a.quaternion, b.quaternion),
  };
}

export function shifted({ position: [x, y, z], quaternion }: Pose, offsetM: Vec3): Pose {
  return { position: [x + offsetM[0], y + offsetM[1], z + offsetM[2]], quaternion };
}

export function invertPose(pose: Pose): Pose {
  const quaternion = conjugate(pose.quaternion);
  const [x, y, z] = rotateVector(quaternion, pose.position);
  return { position: [-x, -y, -z], quaternion };
}

export function quaternionFromRotationVector(v: ArrayLike<number>): Quaternion {
  const angleRad = Math.hypot(v[0], v[1], v[2]);
  const scale = angleRad === 0 ? 0.5 : Math.sin(angleRad / 2) / angleRad;
  return [Math.cos(angleRad / 2), v[0] * scale, v[1] * scale, v[2] * scale];
}

/** Roll, pitch and yaw about the fixed x, y and z axes in that order, as in URDF. */
export function quaternionFromRpy(rpy: ArrayLike<number>): Quaternion {
  const roll = quaternionFromRotationVector([rpy[0], 0, 0]);
  const pitch = quaternionFromRotationVector([0, rpy[1], 0]);
  return multiplyQuaternions(quaternionFromRotationVector([0, 0, rpy[2]]), multiplyQuaternions(pitch, roll));
}

/** From a row-major rotation matrix, starting at the largest component so that no precision is lost. */
export function quaternionFromRotation(m: ArrayLike<number>): Quaternion {
  const trace = m[0] + m[4] + m[8];
  const largest = Math.max(trace, m[0], m[4], m[8]);
  const s = 2 * Math.sqrt(1 + 2 * largest - trace);
  if (largest === trace) return [s / 4, (m[7] - m[5]) / s, (m[2] - m[6]) / s, (m[3] - m[1]) / s];
  if (largest === m[0]) return [(m[7] - m[5]) / s, s / 4, (m[1] + m[3]) / s, (m[2] + m[6]) / s];
  if (largest === m[4]) return [(m[2] - m[6]) / s, (m[1] + m[3]) / s, s / 4, (m[5] + m[7]) / s];
  return [(m[3] - m[1]) / s, (m[2] + m[6]) / s, (m[5] + m[7]) / s, s / 4];
}

/** The translation, then the shortest rotation vector, that take `from` to `to`. Both are in the base frame. */
export function poseError(from: Pose, to: Pose, out: Float64Array): void {
  const turn = multiplyQuaternions(to.quaternion, conjugate(from.quaternion));
  const sine = Math.sqrt(turn[1] ** 2 + turn[2] ** 2 + turn[3] ** 2);
  const scale = sine === 0 ? 0 : ((turn[0] < 0 ? -2 : 2) * Math.atan2(sine, Math.abs(turn[0]))) / sine;
  for (let axis = 0; axis < 3; axis++) {
    out[axis] = to.position[axis] - from.position[axis];
    out[3 + axis] = scale * turn[1 + axis];
  }
}
