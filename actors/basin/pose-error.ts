import type { Vec3 } from "../geometry/model.ts";

/** How a pose on the floor is off from `wanted`: ahead of it, to its left, and turned by the shorter way. */
export function errorFrom(wanted: ArrayLike<number>, pose: ArrayLike<number>): Vec3 {
  const [x, y, turnRad] = [pose[0] - wanted[0], pose[1] - wanted[1], pose[2] - wanted[2]];
  const [cos, sin] = [Math.cos(wanted[2]), Math.sin(wanted[2])];
  return [cos * x + sin * y, cos * y - sin * x, Math.atan2(Math.sin(turnRad), Math.cos(turnRad))];
}

/** The inverse of `errorFrom`. */
export function poseWith([x, y, yaw]: Vec3, [dx, dy, dyaw]: Vec3): Vec3 {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return [x + cos * dx - sin * dy, y + sin * dx + cos * dy, yaw + dyaw];
}
