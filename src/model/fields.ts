import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { Pose, Vec3 } from "../../actors/geometry/model.ts";

export function vectorAt(values: ArrayLike<number>, id: number): Vec3 {
  return [values[3 * id], values[3 * id + 1], values[3 * id + 2]];
}

export function poseAt(positions: ArrayLike<number>, quaternions: ArrayLike<number>, id: number): Pose {
  const at = 4 * id;
  return {
    position: vectorAt(positions, id),
    quaternion: [quaternions[at], quaternions[at + 1], quaternions[at + 2], quaternions[at + 3]],
  };
}

export function ids(count: number, first = 0): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}

/** The name of every object of a kind, by id. One that has none gets its kind and id. */
export function namesOf(mujoco: MainModule, model: MjModel, kind: "body" | "joint" | "site"): string[] {
  const { mjOBJ_BODY, mjOBJ_JOINT, mjOBJ_SITE } = mujoco.mjtObj;
  const type = { body: mjOBJ_BODY, joint: mjOBJ_JOINT, site: mjOBJ_SITE }[kind].value;
  const count = { body: model.nbody, joint: model.njnt, site: model.nsite }[kind];
  return ids(count).map((id) => mujoco.mj_id2name(model, type, id) || `${kind}${id}`);
}

export function requireName(name: string, names: readonly string[], kind: string): void {
  if (!names.includes(name))
    throw new Error(`The model has no ${kind} "${name}". It has: ${names.join(", ")}.`);
}
