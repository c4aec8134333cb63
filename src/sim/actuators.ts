import type { MjModel } from "@mujoco/mujoco";
import { jointsDrivenBy } from "../model/actuators.ts";
import { ids } from "../model/fields.ts";
import { element } from "../model/xml.ts";
import { isHinge, type Load, loadOn } from "./load.ts";
import type { Physics } from "./physics.ts";

/** A fitted servo trails its command by this, is critically damped, and needs steps no longer than this. */
const LAG_S = 0.015;
const MAX_STEP_S = 0.001;
/** As rad or m: the error at which a fitted servo holds its worst load, and at which its force runs out. */
const HOLDING_ERROR = { hinge: 0.002, slide: 0.0002 };
const SATURATING_ERROR = { hinge: 0.05, slide: 0.01 };
/** A model's own servo is kept if it does no worse than this. */
const OWN_MAX_ERROR = { hinge: 0.01, slide: 0.002 };
const OWN_MAX_LAG_S = 0.05;
const OWN_MIN_DAMPING_RATIO = 0.1;

const spareName = (index: number): string => `spare servo ${index}`;

/** An idle actuator for each joint, since none can be added to a compiled model. */
export function spareServos(joints: readonly string[]): string {
  const idle = {
    dyntype: "none",
    gaintype: "fixed",
    biastype: "affine",
    gainprm: 0,
    biasprm: "0 0 0",
    gear: 1,
  };
  const ranges = { ctrllimited: "false", forcelimited: "true", forcerange: "-1 1" };
  const spares = joints.map((joint, index) =>
    element("general", { name: spareName(index), joint, ...idle, ...ranges }),
  );
  return element("actuator", {}, ...spares);
}

export function parameters(
  model: MjModel,
  kind: "gainprm" | "biasprm" | "gear" | "ctrlrange",
  actuator: number,
): Float64Array {
  const all: Float64Array = model[`actuator_${kind}`];
  const stride = all.length / model.nu;
  return all.subarray(stride * actuator, stride * (actuator + 1));
}

function kindOf(physics: Physics, joint: number): "hinge" | "slide" {
  return isHinge(physics, joint) ? "hinge" : "slide";
}

function holdsPosition(physics: Physics, actuator: number, joint: number, load: Load): boolean {
  const { mujoco, model } = physics;
  const dof: number = model.jnt_dofadr[joint];
  const [kp] = parameters(model, "gainprm", actuator);
  const [, spring, damper] = parameters(model, "biasprm", actuator);
  const damping = model.dof_damping[dof] - damper;
  const isServo =
    model.actuator_trntype[actuator] === mujoco.mjtTrn.mjTRN_JOINT.value &&
    model.actuator_trnid[2 * actuator] === joint &&
    model.actuator_biastype[actuator] === mujoco.mjtBias.mjBIAS_AFFINE.value &&
    model.actuator_dyntype[actuator] === mujoco.mjtDyn.mjDYN_NONE.value &&
    parameters(model, "gear", actuator)[0] === 1 &&
    spring === -kp;
  return (
    isServo &&
    load.uncompensated + model.dof_frictionloss[dof] < kp * OWN_MAX_ERROR[kindOf(physics, joint)] &&
    damping < kp * OWN_MAX_LAG_S &&
    damping > 2 * OWN_MIN_DAMPING_RATIO * Math.sqrt(kp * load.inertia)
  );
}

function tune(physics: Physics, actuator: number, joint: number, load: Load): void {
  const { model } = physics;
  const [dof, kind] = [model.jnt_dofadr[joint], kindOf(physics, joint)];
  const kp = Math.max(
    (4 * load.inertia) / LAG_S ** 2,
    (load.uncompensated + model.dof_frictionloss[dof]) / HOLDING_ERROR[kind],
    model.dof_damping[dof] / LAG_S,
  );
  parameters(model, "gainprm", actuator)[0] = kp;
  parameters(model, "biasprm", actuator).set([0, -kp, model.dof_damping[dof] - kp * LAG_S]);
  model.actuator_forcerange.set([-kp * SATURATING_ERROR[kind], kp * SATURATING_ERROR[kind]], 2 * actuator);
  model.jnt_actfrcrange.set([-Infinity, Infinity], 2 * joint);
  model.jnt_stiffness[joint] = 0;
  // Keeps the servo stable in poses where the joint has little to move.
  model.dof_armature[dof] = Math.max(model.dof_armature[dof], (kp * LAG_S ** 2) / 16);
}

/** The position servo of each joint: the model's own where that holds it, or else a spare, sized to fit. */
export function fitServos(
  physics: Physics,
  joints: readonly number[],
  followers: readonly number[],
): number[] {
  const { mujoco, model } = physics;
  const spares = joints.map((_, index) =>
    mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_ACTUATOR.value, spareName(index)),
  );
  const own = ids(model.nu).filter((actuator) => !spares.includes(actuator));
  mujoco.mj_kinematics(model, physics.data);
  const servos = joints.map((joint, index) => {
    const load = loadOn(physics, joint);
    const kept = own.find((actuator) => holdsPosition(physics, actuator, joint, load));
    if (kept === undefined) tune(physics, spares[index], joint, load);
    return kept ?? spares[index];
  });
  for (const actuator of own) {
    const drives = jointsDrivenBy(mujoco, model, actuator);
    if (servos.includes(actuator) || !drives.some((joint) => followers.includes(joint))) continue;
    parameters(model, "gainprm", actuator).fill(0);
    parameters(model, "biasprm", actuator).fill(0);
  }
  if (servos.some((servo) => spares.includes(servo))) {
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST.value;
    physics.limitStep(MAX_STEP_S);
    mujoco.mj_setConst(model, physics.data);
  }
  return servos;
}
