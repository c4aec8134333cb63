import type { MainModule, MjModel } from "@mujoco/mujoco";
import { jointsDrivenBy } from "../model/actuators.ts";
import { ids, namesOf } from "../model/fields.ts";
import { activeEqualities, couplingsOf, jointsOf } from "../model/joints.ts";

/** The bodies that a `<connect>` closes a linkage on, and those that carry them. */
function linkageBodies(mujoco: MainModule, model: MjModel): Set<number> {
  const bodies = new Set<number>();
  for (const id of activeEqualities(model, mujoco.mjtEq.mjEQ_CONNECT)) {
    const bySite = model.eq_objtype[id] === mujoco.mjtObj.mjOBJ_SITE.value;
    for (const end of [model.eq_obj1id[id], model.eq_obj2id[id]])
      bodies.add(bySite ? model.site_bodyid[end] : end);
  }
  for (const body of bodies) bodies.add(model.body_parentid[body]);
  return bodies;
}

/** Whether a joint without an actuator is scenery, backlash or part of a linkage, and not merely lacking one. */
function passiveTest(
  mujoco: MainModule,
  model: MjModel,
  actuated: readonly number[],
): (joint: number) => boolean {
  const linkage = linkageBodies(mujoco, model);
  const driven = actuated.map((joint): number => model.jnt_bodyid[joint]);
  return (joint) => {
    const body: number = model.jnt_bodyid[joint];
    const isScenery = driven.every((other) => model.body_rootid[other] !== model.body_rootid[body]);
    return driven.length > 0 && (isScenery || driven.includes(body) || linkage.has(body));
  };
}

/** The joints that take commands, from the base outwards. Of those that move as one, only one is listed. */
export function commandedJoints(mujoco: MainModule, model: MjModel): string[] {
  const { mjJNT_HINGE, mjJNT_SLIDE } = mujoco.mjtJoint;
  const names = namesOf(mujoco, model, "joint");
  const actuated = ids(model.nu).flatMap((actuator) => jointsDrivenBy(mujoco, model, actuator));
  const isPassive = passiveTest(mujoco, model, actuated);
  const followers = couplingsOf(mujoco, model, names).map(({ follower }) => follower);
  const others = ids(model.njnt).filter((joint) => !followers.includes(joint) && !isPassive(joint));
  const chosen: string[] = [];
  for (const joint of [...actuated, ...others]) {
    if (![mjJNT_HINGE.value, mjJNT_SLIDE.value].includes(model.jnt_type[joint])) continue;
    if (!jointsOf(mujoco, model, chosen).moving.has(joint)) chosen.push(names[joint]);
  }
  return names.filter((name) => chosen.includes(name));
}
