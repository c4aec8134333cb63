import type { Cell } from "../../actors/cell/cell.ts";
import { Gravity } from "../../actors/geometry/gravity.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { namesOf } from "../model/fields.ts";
import { parameters } from "./actuators.ts";
import type { Physics } from "./physics.ts";

interface Tuning {
  readonly gain: readonly number[];
  readonly bias: readonly number[];
  readonly range: readonly number[];
}

const MOTOR: Tuning = { gain: [1], bias: [0, 0, 0], range: [-Infinity, Infinity] };

/** The arm's actuators as plain motors: each gives the torque that it is sent, and nothing else holds the arm. */
export class Motors {
  engaged = false;
  private readonly armJoints: readonly number[];
  private readonly servos: readonly Tuning[];
  /** The driver's own model, if it compensates. */
  private readonly gravity: Gravity | null;
  private readonly placed: Kinematics;
  private readonly weight: Float64Array;

  constructor(
    private readonly physics: Physics,
    cell: Cell,
    private readonly actuators: readonly number[],
  ) {
    const { mujoco, model } = physics;
    this.armJoints = cell.limits.isGripper.flatMap((isGripper, joint) => (isGripper ? [] : [joint]));
    this.servos = actuators.map((actuator) => ({
      gain: [...parameters(model, "gainprm", actuator)],
      bias: [...parameters(model, "biasprm", actuator)],
      range: [...parameters(model, "ctrlrange", actuator)],
    }));
    this.gravity = cell.robot.compensatesGravity ? new Gravity(cell.model, cell.robot) : null;
    this.placed = new Kinematics(cell.model);
    this.weight = new Float64Array(actuators.length);
    const links = new Set(cell.model.links.map(({ name }) => name));
    for (const [body, name] of namesOf(mujoco, model, "body").entries())
      if (links.has(name)) model.body_gravcomp[body] = 0;
  }

  drive(torque: readonly number[], q: Float64Array): void {
    if (!this.engaged) this.engage(true);
    if (this.gravity) {
      this.placed.update(q);
      this.gravity.torque(this.placed, this.weight);
    }
    const { ctrl } = this.physics.views;
    for (const joint of this.armJoints) ctrl[this.actuators[joint]] = torque[joint] + this.weight[joint];
  }

  /** False makes them position servos again. */
  engage(engaged: boolean): void {
    const { model } = this.physics;
    this.engaged = engaged;
    for (const joint of this.armJoints) {
      const { gain, bias, range } = engaged ? MOTOR : this.servos[joint];
      parameters(model, "gainprm", this.actuators[joint]).set(gain);
      parameters(model, "biasprm", this.actuators[joint]).set(bias);
      parameters(model, "ctrlrange", this.actuators[joint]).set(range);
    }
  }
}
