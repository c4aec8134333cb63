import { ids } from "../model/fields.ts";
import { jointsOf } from "../model/joints.ts";
import type { Physics } from "./physics.ts";

function actuatorOf({ mujoco, model }: Physics, joint: number, name: string): number {
  const actuator = ids(model.nu).find(
    (id) =>
      model.actuator_trntype[id] === mujoco.mjtTrn.mjTRN_JOINT.value &&
      model.actuator_trnid[2 * id] === joint,
  );
  if (actuator === undefined) {
    throw new Error(`The joint "${name}" has no actuator to simulate. Give it a <position> servo.`);
  }
  return actuator;
}

/** The commanded joints: all that lies between a joint vector and MuJoCo's arrays. */
export class Servos {
  /** MuJoCo's joint ids, in the cell's order. */
  readonly joints: readonly number[];
  private readonly addresses: readonly number[];
  private readonly actuators: readonly number[];

  constructor(
    private readonly physics: Physics,
    private readonly names: readonly string[],
  ) {
    this.joints = names.map((name) => physics.idOf("joint", name));
    this.addresses = this.joints.map((joint) => physics.model.jnt_qposadr[joint]);
    this.actuators = this.joints.map((joint, index) => actuatorOf(physics, joint, names[index]));
  }

  /** Puts the joints, and those that follow them, at `position` and holds them there. */
  restAt(position: readonly number[]): void {
    const { mujoco, model, views } = this.physics;
    for (const [joint, { source, multiplier, offset }] of jointsOf(mujoco, model, this.names).moving) {
      const address: number = model.jnt_qposadr[joint];
      views.qpos[address] = model.qpos0[address] + multiplier * position[source] + offset;
    }
    this.command(position);
  }

  command(position: readonly number[]): void {
    const { actuators, names } = this;
    for (let joint = 0; joint < actuators.length; joint++) {
      if (!Number.isFinite(position[joint])) {
        throw new Error(`${names[joint]}: the command is ${position[joint]}, not a finite number.`);
      }
    }
    const { ctrl } = this.physics.views;
    for (let joint = 0; joint < actuators.length; joint++) ctrl[actuators[joint]] = position[joint];
  }

  measure(out: Float64Array): void {
    const { qpos } = this.physics.views;
    for (let joint = 0; joint < out.length; joint++) out[joint] = qpos[this.addresses[joint]];
  }
}
