import type { Pose, Quaternion, Vec3 } from "../../../actors/geometry/model.ts";

export const ORIGIN: Pose = { position: [0, 0, 0], quaternion: [1, 0, 0, 0] };

function times([a, b, c, d]: Quaternion, [w, x, y, z]: Quaternion): Quaternion {
  return [
    a * w - b * x - c * y - d * z,
    a * x + b * w + c * z - d * y,
    a * y - b * z + c * w + d * x,
    a * z + b * y - c * x + d * w,
  ];
}

/** A cell's placement: roll, pitch and yaw are about the fixed axes. */
export function placed({ atM, rpyRad }: { atM: Vec3; rpyRad: Vec3 }, offsetM: Vec3 = [0, 0, 0]): Pose {
  const [c, s] = [Math.cos, Math.sin].map((of) => rpyRad.map((angle) => of(angle / 2)));
  return {
    position: [atM[0] + offsetM[0], atM[1] + offsetM[1], atM[2] + offsetM[2]],
    quaternion: times([c[2], 0, 0, s[2]], times([c[1], 0, s[1], 0], [c[0], s[0], 0, 0])),
  };
}

/** `pose` in the frame of `observer`. Both are given in one frame. */
export function seenFrom(observer: Pose, pose: Pose): Pose {
  const [w, i, j, k] = observer.quaternion;
  const back: Quaternion = [w, -i, -j, -k];
  const [dx, dy, dz] = pose.position.map((along, axis) => along - observer.position[axis]);
  const [, x, y, z] = times(times(back, [0, dx, dy, dz]), observer.quaternion);
  return { position: [x, y, z], quaternion: times(back, pose.quaternion) };
}
