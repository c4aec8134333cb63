import type { Cell } from "../../actors/cell/cell.ts";
import type { Base, BaseReading, BaseVelocity } from "../../actors/ports.ts";
import { Random } from "../../actors/random.ts";
import { ids, vectorAt } from "../model/fields.ts";
import type { Physics } from "./physics.ts";

const NOISE = { m: 0.0001, rad: 0.0002, mps: 0.0002, radps: 0.0004 };
/** A wheel that is told to stand is braked once its rim is slower than this. */
const BRAKE_BELOW_MPS = 0.01;
const BRAKE_NM = 5;

type Names = NonNullable<Cell["simulation"]["base"]>;

interface Wheel {
  readonly dof: number;
  readonly motor: number;
  readonly radiusM: number;
  readonly leftM: number;
  braked: boolean;
}

function wheelOf(physics: Physics, name: string): Wheel {
  const { model } = physics;
  const joint = physics.idOf("joint", name);
  const body: number = model.jnt_bodyid[joint];
  const motor = ids(model.nu).find((actuator) => model.actuator_trnid[2 * actuator] === joint);
  if (motor === undefined) throw new Error(`The wheel "${name}" needs a <velocity> actuator in the scene.`);
  const [radiusM] = vectorAt(model.geom_size, model.body_geomadr[body]);
  return {
    dof: model.jnt_dofadr[joint],
    motor,
    radiusM,
    leftM: vectorAt(model.body_pos, body)[1],
    braked: false,
  };
}

/** A differential drive. A write sets its motors, and time passes in the arm's write that follows. */
export class Wheels implements Base {
  readonly simulated = true;
  private readonly wheels: readonly Wheel[];
  private readonly addresses: readonly number[];
  private readonly dofs: readonly number[];
  private readonly noise: Random;

  constructor(
    private readonly physics: Physics,
    names: Names,
    seed: number,
  ) {
    const joints = names.joints.map((name) => physics.idOf("joint", name));
    this.addresses = joints.map((joint) => physics.model.jnt_qposadr[joint]);
    this.dofs = joints.map((joint) => physics.model.jnt_dofadr[joint]);
    this.wheels = names.wheels.map((name) => wheelOf(physics, name));
    this.noise = new Random(seed, "base");
    physics.beforeStep.push(() => this.brake());
  }

  /** Where it really is. */
  get pose(): [x: number, y: number, yaw: number] {
    const { qpos } = this.physics.views;
    return [qpos[this.addresses[0]], qpos[this.addresses[1]], qpos[this.addresses[2]]];
  }

  read(nowMs: number): BaseReading {
    const { noise, dofs } = this;
    const { qvel } = this.physics.views;
    const [x, y, turned] = this.pose;
    const [cos, sin] = [Math.cos(turned), Math.sin(turned)];
    return {
      pose: [
        x + noise.normal(NOISE.m),
        y + noise.normal(NOISE.m),
        Math.atan2(sin, cos) + noise.normal(NOISE.rad),
      ],
      velocity: [
        cos * qvel[dofs[0]] + sin * qvel[dofs[1]] + noise.normal(NOISE.mps),
        cos * qvel[dofs[1]] - sin * qvel[dofs[0]] + noise.normal(NOISE.mps),
        qvel[dofs[2]] + noise.normal(NOISE.radps),
      ],
      atMs: nowMs,
    };
  }

  /** It cannot move sideways, so `vy` does nothing. */
  write(velocity: BaseVelocity): void {
    if (!velocity.every(Number.isFinite))
      throw new Error(`The base's command is [${velocity.join(", ")}], not three finite numbers.`);
    const { ctrl } = this.physics.views;
    for (const { motor, radiusM, leftM } of this.wheels)
      ctrl[motor] = (velocity[0] - velocity[2] * leftM) / radiusM;
  }

  private brake(): void {
    const { ctrl, qvel } = this.physics.views;
    const standing = this.wheels.every(({ motor }) => ctrl[motor] === 0);
    for (const wheel of this.wheels) {
      const braked =
        standing && (wheel.braked || Math.abs(qvel[wheel.dof]) * wheel.radiusM < BRAKE_BELOW_MPS);
      if (braked !== wheel.braked) this.physics.model.dof_frictionloss[wheel.dof] = braked ? BRAKE_NM : 0;
      wheel.braked = braked;
    }
  }
}
