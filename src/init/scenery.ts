import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import type { CellSettings } from "../../actors/cell/cell.ts";
import type { RobotModel, Vec3 } from "../../actors/geometry/model.ts";
import { ids, namesOf, vectorAt } from "../model/fields.ts";
import { collides } from "../model/solids.ts";

type Obstacle = CellSettings["world"]["obstacles"][string];
export type Scenery = Record<string, Partial<Obstacle>>;

function tidy([x, y, z]: readonly number[]): [number, number, number] {
  const round = (value: number): number => Number(value.toFixed(5)) + 0;
  return [round(x), round(y), round(z)];
}

function shapeOf({ mjtGeom }: MainModule, type: number, size: Vec3): Partial<Obstacle> | null {
  if (type === mjtGeom.mjGEOM_BOX.value) return { shape: "box", sizeM: tidy(size.map((half) => 2 * half)) };
  if (type === mjtGeom.mjGEOM_SPHERE.value) return { shape: "sphere", radiusM: size[0] };
  if (type !== mjtGeom.mjGEOM_CYLINDER.value) return null;
  return { shape: "cylinder", radiusM: size[0], lengthM: 2 * size[1] };
}

function placeOf(data: MjData, geom: number): Pick<Obstacle, "atM" | "rpyRad"> {
  const m: Float64Array = data.geom_xmat.subarray(9 * geom);
  const level = Math.hypot(m[0], m[3]);
  // Pitched straight up or down, roll and yaw are one turn.
  const [roll, yaw] =
    level < 1e-6 ? [Math.atan2(-m[5], m[4]), 0] : [Math.atan2(m[7], m[8]), Math.atan2(m[3], m[0])];
  return { atM: tidy(vectorAt(data.geom_xpos, geom)), rpyRad: tidy([roll, Math.atan2(-m[6], level), yaw]) };
}

/** The boxes, spheres and cylinders that stand fixed around the robot in an MJCF scene, as obstacles. */
export function sceneryOf(mujoco: MainModule, model: MjModel, robot: RobotModel): Scenery {
  const bodies = namesOf(mujoco, model, "body");
  const isScenery = (body: number): boolean =>
    model.body_weldid[body] === 0 && robot.links.every(({ name }) => name !== bodies[body]);
  const data = new mujoco.MjData(model);
  mujoco.mj_kinematics(model, data);
  const found = ids(model.ngeom).flatMap((geom) => {
    const shape = shapeOf(mujoco, model.geom_type[geom], vectorAt(model.geom_size, geom));
    if (!shape || !collides(model, geom) || !isScenery(model.geom_bodyid[geom])) return [];
    return [[`${shape.shape}${geom}`, { ...shape, ...placeOf(data, geom) }]];
  });
  data.delete();
  return Object.fromEntries(found);
}
