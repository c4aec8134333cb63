import { findOutOfView } from "../../actors/basin/view.ts";
import type { BasinSettings } from "../../actors/cell/basin.ts";
import { poseOf } from "../../actors/cell/resolve-world.ts";
import type { Pose } from "../../actors/geometry/model.ts";
import { poseOfBase } from "../../actors/geometry/placement.ts";
import { composePoses } from "../../actors/geometry/pose.ts";
import { distanceM } from "./delivery.ts";
import type { Physics } from "./physics.ts";

const ALL_GROUPS = [1, 1, 1, 1, 1, 1];

/** Whether the base's camera has the centre of `target` in view, with nothing but its own `body` in between. */
export function isInSight(
  { mujoco, model, data }: Physics,
  camera: BasinSettings["camera"],
  basePose: ArrayLike<number>,
  target: Pose,
  body: number,
): boolean {
  if (findOutOfView(camera, basePose, target)) return false;
  const from = composePoses(poseOfBase(basePose), poseOf(camera)).position;
  const lengthM = distanceM(from, target.position);
  const direction = from.map((alongM, axis) => (target.position[axis] - alongM) / lengthM);
  const hitM = mujoco.mj_ray(model, data, [...from], direction, ALL_GROUPS, true, body, null, null);
  return hitM < 0 || hitM >= lengthM;
}
