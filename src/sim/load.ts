import { ids, vectorAt } from "../model/fields.ts";
import type { Physics } from "./physics.ts";

const GRAVITY_MPS2 = 9.81;

/** About the most that a joint has to move and to hold, in its own units. */
export interface Load {
  readonly inertia: number;
  readonly weight: number;
  /** The part of the weight that the model does not compensate. */
  readonly uncompensated: number;
}

export function isHinge({ mujoco, model }: Physics, joint: number): boolean {
  return model.jnt_type[joint] === mujoco.mjtJoint.mjJNT_HINGE.value;
}

/** Takes every body beyond the joint as held straight out. Needs the kinematics to be up to date. */
export function loadOn(physics: Physics, joint: number): Load {
  const { model, data } = physics;
  const anchor = vectorAt(data.xanchor, joint);
  const carried = new Set<number>([model.jnt_bodyid[joint]]);
  for (const body of ids(model.nbody - 1, 1)) if (carried.has(model.body_parentid[body])) carried.add(body);
  const load = { inertia: 0, weight: 0, uncompensated: 0 };
  for (const body of carried) {
    const offset = vectorAt(data.xipos, body).map((along, axis) => along - anchor[axis]);
    const leverM = isHinge(physics, joint) ? Math.hypot(...offset) : 1;
    const weight = model.body_mass[body] * GRAVITY_MPS2 * leverM;
    load.inertia += model.body_mass[body] * leverM ** 2;
    load.weight += weight;
    load.uncompensated += weight * Math.abs(1 - model.body_gravcomp[body]);
  }
  return { ...load, inertia: Math.max(load.inertia, model.dof_M0[model.jnt_dofadr[joint]]) };
}
