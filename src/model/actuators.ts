import type { MainModule, MjModel } from "@mujoco/mujoco";
import { ids } from "./fields.ts";

/** The joints that an actuator drives, itself or through a fixed tendon. */
export function jointsDrivenBy(mujoco: MainModule, model: MjModel, actuator: number): number[] {
  const { mjTRN_JOINT, mjTRN_JOINTINPARENT, mjTRN_TENDON } = mujoco.mjtTrn;
  const [type, target]: number[] = [model.actuator_trntype[actuator], model.actuator_trnid[2 * actuator]];
  if (type === mjTRN_JOINT.value || type === mjTRN_JOINTINPARENT.value) return [target];
  if (type !== mjTRN_TENDON.value) return [];
  return ids(model.tendon_num[target], model.tendon_adr[target])
    .filter((wrap) => model.wrap_type[wrap] === mujoco.mjtWrap.mjWRAP_JOINT.value)
    .map((wrap) => model.wrap_objid[wrap]);
}
