import type { Obstacle, Pose, Shape, Vec3, World } from "../geometry/model.ts";
import { composePoses, invertPose, quaternionFromRpy } from "../geometry/pose.ts";
import type { CellSettings } from "./cell.ts";
import type { SkillSettings } from "./skill.ts";
import type { ShapeSettings } from "./world.ts";

export function poseOf(placement: { readonly atM: Vec3; readonly rpyRad: Vec3 }): Pose {
  return { position: placement.atM, quaternion: quaternionFromRpy(placement.rpyRad) };
}

export function shapeOf(settings: ShapeSettings): Shape {
  switch (settings.shape) {
    case "plane":
      return { kind: "plane" };
    case "sphere":
      return { kind: "sphere", radiusM: settings.radiusM };
    case "cylinder":
      return { kind: "cylinder", radiusM: settings.radiusM, halfLengthM: settings.lengthM / 2 };
    case "box": {
      const [x, y, z] = settings.sizeM;
      return { kind: "box", halfSizeM: [x / 2, y / 2, z / 2] };
    }
  }
}

function obstaclesOf(settings: CellSettings["world"]["obstacles"]): Obstacle[] {
  return Object.entries(settings).map(([name, obstacle]) => ({
    name,
    shape: shapeOf(obstacle),
    pose: poseOf(obstacle),
    keepOut: obstacle.keepOut,
  }));
}

function surroundingsOf({ world, base }: CellSettings): Pick<World, "obstacles" | "mapped"> {
  const obstacles = obstaclesOf(world.obstacles);
  if (!base) return { obstacles };
  const baseInArm = invertPose(poseOf(base.armAt));
  const carried = obstaclesOf(base.body).map((body) => ({
    ...body,
    pose: composePoses(baseInArm, body.pose),
  }));
  return { obstacles: carried, mapped: obstacles };
}

/** The guard's world. A skill's workspace can only narrow the cell's. */
export function resolveWorld(cell: CellSettings, narrower?: SkillSettings["workspace"]): World {
  const { world } = cell;
  const boxes = [world.workspace, narrower].filter((box) => box !== undefined);
  const corner = (side: "minM" | "maxM", pick: (...values: number[]) => number): Vec3 => {
    const along = (axis: number): number => pick(...boxes.map((box) => box[side][axis]));
    return [along(0), along(1), along(2)];
  };
  return {
    clearanceM: world.clearanceM,
    selfClearanceM: world.selfClearanceM,
    workspace: boxes.length === 0 ? null : { min: corner("minM", Math.max), max: corner("maxM", Math.min) },
    ...surroundingsOf(cell),
  };
}
