import type { CellSettings } from "../cell/cell.ts";
import { poseOf } from "../cell/resolve-world.ts";
import type { Pose, Vec3 } from "./model.ts";
import { composePoses, invertPose, quaternionFromRpy, rotateVector } from "./pose.ts";

/** `basePose` starts with x, y and yaw in the map. */
export function poseOfBase(basePose: ArrayLike<number>): Pose {
  return { position: [basePose[0], basePose[1], 0], quaternion: quaternionFromRpy([0, 0, basePose[2]]) };
}

/** Whatever knows where the arm stands now. */
export interface Stance {
  readonly placement: Placement;
}

/** Where the arm stands in the map: the one transform between the two frames. */
export class Placement {
  /** An arm with no base, whose frame is the map's. It hands back what it is given. */
  static readonly FIXED = new Placement(null, null);
  private readonly mapInArm: Pose | null;

  private constructor(
    readonly basePose: Vec3 | null,
    armInMap: Pose | null,
  ) {
    this.mapInArm = armInMap && invertPose(armInMap);
  }

  static of({ base }: Pick<CellSettings, "base">, basePose: ArrayLike<number> | null | undefined): Placement {
    if (!base || !basePose) return Placement.FIXED;
    return new Placement(
      [basePose[0], basePose[1], basePose[2]],
      composePoses(poseOfBase(basePose), poseOf(base.armAt)),
    );
  }

  toArm(inMap: Pose): Pose {
    return this.mapInArm ? composePoses(this.mapInArm, inMap) : inMap;
  }

  directionToArm(inMap: Vec3): Vec3 {
    return this.mapInArm ? rotateVector(this.mapInArm.quaternion, inMap) : inMap;
  }
}
