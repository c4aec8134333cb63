import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { RobotModel } from "../../actors/geometry/model.ts";
import { compileSource, readModelSource } from "../model/compile.ts";
import { ids, namesOf } from "../model/fields.ts";
import { extractRobotModel } from "../model/load-model.ts";
import { loadMujoco } from "../model/mujoco.ts";
import type { StatedLimits } from "../model/urdf/joint.ts";
import { statedLimits } from "../model/urdf/urdf.ts";
import { commandedJoints } from "./commanded.ts";
import { type Scenery, sceneryOf } from "./scenery.ts";

/** What a description says of its robot. */
export interface Survey {
  /** Its tool is not chosen yet. */
  readonly model: RobotModel;
  /** In the order of the model's joints. */
  readonly stated: readonly StatedLimits[];
  /** Its keyframes, or its SRDF's named poses. */
  readonly poses: readonly number[][];
  /** The height of the scene's floor, or -Infinity. */
  readonly floorM: number;
  readonly scenery: Scenery;
  readonly movingMassKg: number;
}

function floorOf(mujoco: MainModule, model: MjModel): number {
  const planes = ids(model.body_geomnum[0]).filter(
    (geom) => model.geom_type[geom] === mujoco.mjtGeom.mjGEOM_PLANE.value && model.geom_quat[4 * geom] === 1,
  );
  return Math.max(...planes.map((geom) => model.geom_pos[3 * geom + 2]));
}

export async function surveyRobot(file: string): Promise<Survey> {
  const [mujoco, source] = await Promise.all([loadMujoco(), readModelSource(file)]);
  const compiled = compileSource(mujoco, source);
  try {
    const joints = commandedJoints(mujoco, compiled);
    if (joints.length === 0)
      throw new Error(`${file}: there is no joint that turns or slides. Give a robot that has one.`);
    const jointIds = joints.map((name) => namesOf(mujoco, compiled, "joint").indexOf(name));
    const firstBody: number = compiled.jnt_bodyid[jointIds[0]];
    const tool = namesOf(mujoco, compiled, "body")[firstBody];
    const model = extractRobotModel(mujoco, compiled, { tool, joints });
    return {
      model,
      scenery: sceneryOf(mujoco, compiled, model),
      stated: joints.map((name) => statedLimits(source, name)),
      poses: ids(compiled.nkey).map((key) =>
        jointIds.map((joint) => compiled.key_qpos[key * compiled.nq + compiled.jnt_qposadr[joint]]),
      ),
      floorM: floorOf(mujoco, compiled),
      movingMassKg: compiled.body_subtreemass[firstBody],
    };
  } finally {
    compiled.delete();
  }
}
