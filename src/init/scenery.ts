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

function shapeOf({ mjtGeom }: MainModule, type: number, size: Vec3, halfBox: Vec3): Partial<Obstacle> {
  if (type === mjtGeom.mjGEOM_PLANE.value) return { shape: "plane" };
  if (type === mjtGeom.mjGEOM_SPHERE.value) return { shape: "sphere", radiusM: size[0] };
  if (type === mjtGeom.mjGEOM_CYLINDER.value)
    return { shape: "cylinder", radiusM: size[0], lengthM: 2 * size[1] };
  return { shape: "box", sizeM: tidy(halfBox.map((half) => Math.max(1e-5, 2 * half))) };
}

function placeOf(data: MjData, geom: number, [x, y, z]: Vec3): Pick<Obstacle, "atM" | "rpyRad"> {
  const m: Float64Array = data.geom_xmat.subarray(9 * geom);
  const level = Math.hypot(m[0], m[3]);
  // Pitched straight up or down, roll and yaw are one turn.
  const [roll, yaw] =
    level < 1e-6 ? [Math.atan2(-m[5], m[4]), 0] : [Math.atan2(m[7], m[8]), Math.atan2(m[3], m[0])];
  const atM = vectorAt(data.geom_xpos, geom).map(
    (at, row) => at + m[3 * row] * x + m[3 * row + 1] * y + m[3 * row + 2] * z,
  );
  return { atM: tidy(atM), rpyRad: tidy([roll, Math.atan2(-m[6], level), yaw]) };
}

/** What stands fixed around the robot in an MJCF scene, but for the floor. An odd shape becomes the box around it. */
export function sceneryOf(mujoco: MainModule, model: MjModel, robot: RobotModel): Scenery {
  const bodies = namesOf(mujoco, model, "body");
  const isScenery = (body: number): boolean =>
    model.body_weldid[body] === 0 && robot.links.every(({ name }) => name !== bodies[body]);
  const data = new mujoco.MjData(model);
  mujoco.mj_kinematics(model, data);
  const found = ids(model.ngeom).flatMap((geom) => {
    if (!collides(model, geom) || !isScenery(model.geom_bodyid[geom])) return [];
    const [centre, halfBox] = [vectorAt(model.geom_aabb, 2 * geom), vectorAt(model.geom_aabb, 2 * geom + 1)];
    const shape = shapeOf(mujoco, model.geom_type[geom], vectorAt(model.geom_size, geom), halfBox);
    if (shape.shape === "plane" && data.geom_xmat[9 * geom + 8] === 1) return [];
    const place = placeOf(data, geom, shape.shape === "box" ? centre : [0, 0, 0]);
    return [[`${shape.shape}${geom}`, { ...shape, ...place }]];
  });
  data.delete();
  return Object.fromEntries(found);
}
