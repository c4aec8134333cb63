import type { Finding } from "../../machines/reasons.ts";
import type { BasinSettings } from "../cell/basin.ts";
import { poseOf } from "../cell/resolve-world.ts";
import type { Pose } from "../geometry/model.ts";
import { poseOfBase } from "../geometry/placement.ts";
import { composePoses, invertPose } from "../geometry/pose.ts";
import { brief } from "../numbers.ts";

/** Why the camera, on a base at this pose, does not see a target in the map. */
export function findOutOfView(
  camera: BasinSettings["camera"],
  basePose: ArrayLike<number>,
  target: Pose,
): Finding | null {
  const cameraInMap = composePoses(poseOfBase(basePose), poseOf(camera));
  const [ahead, left, up] = composePoses(invertPose(cameraInMap), target).position;
  const distanceM = Math.hypot(ahead, left, up);
  const [nearM, farM] = camera.rangeM;
  const miss = (value: number, bound: number, what: string): Finding => {
    const message = `the target is ${brief(value)} ${what}, the limit is ${brief(bound)}`;
    return { code: "OUTSIDE_BASIN", subject: "camera", value, bound, message };
  };
  for (const [axis, aside] of [left, up].entries()) {
    const [angleRad, halfRad] = [Math.atan2(Math.abs(aside), ahead), camera.fovRad[axis] / 2];
    if (!(angleRad <= halfRad)) return miss(angleRad, halfRad, "rad off the camera's axis");
  }
  if (distanceM >= nearM && distanceM <= farM) return null;
  return miss(distanceM, distanceM < nearM ? nearM : farM, "m from the camera");
}
