import type { Pose } from "../../actors/geometry/model.ts";
import type { Physics } from "./physics.ts";

export function mocapOf(physics: Physics, name: string): number {
  const mocap: number = physics.model.body_mocapid[physics.idOf("body", name)];
  if (mocap < 0) throw new Error(`The body "${name}" needs mocap="true" in the scene.`);
  return mocap;
}

export function placeMocap({ data }: Physics, mocap: number, { position, quaternion }: Pose): void {
  data.mocap_pos.set(position, 3 * mocap);
  data.mocap_quat.set(quaternion, 4 * mocap);
}
