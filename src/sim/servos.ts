import type { Cell } from "../../actors/cell/cell.ts";
import { jointsOf } from "../model/joints.ts";
import { fitServos } from "./actuators.ts";
import { CheapServos } from "./cheap-servos.ts";
import { Motors } from "./motors.ts";
import type { Physics } from "./physics.ts";

/** The commanded joints: all that lies between a joint vector and MuJoCo's arrays. */
export class Servos {
  /** MuJoCo's joint ids, in the cell's order. */
  readonly joints: readonly number[];
  private readonly names: readonly string[];
  private readonly moving: ReturnType<typeof jointsOf>["moving"];
  private readonly addresses: readonly number[];
  private readonly actuators: readonly number[];
  private readonly misreading: readonly number[];
  private readonly commanded: Float64Array;
  private readonly scratch: Float64Array;
  private motors: Motors | null = null;

  /** They start at rest where the cell says. */
  constructor(
    private readonly physics: Physics,
    private readonly cell: Cell,
    seed: number,
  ) {
    const start = cell.simulation.startAt ?? cell.robot.home;
    this.names = cell.limits.joints;
    this.joints = this.names.map((name) => physics.idOf("joint", name));
    this.moving = jointsOf(physics.mujoco, physics.model, this.names).moving;
    this.addresses = this.joints.map((joint) => physics.model.jnt_qposadr[joint]);
    this.actuators = fitServos(physics, this.joints, [...this.moving.keys()]);
    this.commanded = new Float64Array(start.length);
    this.scratch = new Float64Array(start.length);
    const cheap = cell.simulation.servo && new CheapServos(physics, this.joints, cell, seed);
    this.misreading = cheap?.misreading ?? start.map(() => 0);
    if (cheap) physics.beforeStep.push(() => this.drive(cheap));
    for (const pose of [cell.limits.lower, cell.limits.upper, start]) this.makeRoomFor(pose);
    this.restAt(start);
  }

  /** Puts the joints, and those that follow them, where they read `position`, and holds them there. */
  restAt(position: readonly number[]): void {
    const { model, views } = this.physics;
    for (const [joint, { source, multiplier, offset }] of this.moving) {
      const address: number = model.jnt_qposadr[joint];
      views.qpos[address] =
        model.qpos0[address] + multiplier * (position[source] - this.misreading[source]) + offset;
    }
    this.command(position);
  }

  command(position: ArrayLike<number>): void {
    this.aimAt(position);
    if (this.motors?.engaged) this.motors.engage(false);
  }

  /** A velocity drive's loop has an integrator, which makes it a position servo on the sum of its commands. */
  commandVelocity(velocity: readonly number[], position: readonly number[]): void {
    const { scratch, commanded } = this;
    for (let joint = 0; joint < scratch.length; joint++) {
      scratch[joint] = this.cell.limits.isGripper[joint]
        ? position[joint]
        : commanded[joint] + velocity[joint] * this.physics.periodS;
    }
    this.command(scratch);
  }

  commandTorque(torque: readonly number[], position: readonly number[]): void {
    this.requireFinite(torque);
    this.aimAt(position);
    this.measure(this.scratch);
    this.motors ??= new Motors(this.physics, this.cell, this.actuators);
    this.motors.drive(torque, this.scratch);
  }

  measure(out: Float64Array): void {
    const { qpos } = this.physics.views;
    for (let joint = 0; joint < out.length; joint++)
      out[joint] = qpos[this.addresses[joint]] + this.misreading[joint];
  }

  private requireFinite(values: ArrayLike<number>): void {
    for (let joint = 0; joint < this.names.length; joint++) {
      if (!Number.isFinite(values[joint]))
        throw new Error(`${this.names[joint]}: the command is ${values[joint]}, not a finite number.`);
    }
  }

  private aimAt(position: ArrayLike<number>): void {
    this.requireFinite(position);
    const { ctrl } = this.physics.views;
    for (let joint = 0; joint < this.actuators.length; joint++)
      ctrl[this.actuators[joint]] = this.commanded[joint] = position[joint];
  }

  private drive(cheap: CheapServos): void {
    if (this.motors?.engaged) return;
    const { ctrl } = this.physics.views;
    for (let joint = 0; joint < this.actuators.length; joint++)
      ctrl[this.actuators[joint]] = cheap.aim(joint, this.commanded[joint]);
  }

  /** A real arm's end stops are wherever it has been, whatever its model says. */
  private makeRoomFor(position: readonly number[]): void {
    const { model } = this.physics;
    const widen = (ranges: Float64Array, id: number, value: number): void => {
      if (ranges[2 * id] < ranges[2 * id + 1])
        ranges.set([Math.min(ranges[2 * id], value), Math.max(ranges[2 * id + 1], value)], 2 * id);
    };
    for (const [index, joint] of this.joints.entries()) {
      widen(model.jnt_range, joint, position[index] - this.misreading[index]);
      widen(model.actuator_ctrlrange, this.actuators[index], position[index] - this.misreading[index]);
    }
  }
}
