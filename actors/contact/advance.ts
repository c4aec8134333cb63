import { Kinematics } from "../geometry/kinematics.ts";
import type { RobotModel, Vec3 } from "../geometry/model.ts";
import { TwistSolver } from "../geometry/twist.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { MotionState } from "../motion/state.ts";
import { dot, lagGain, length, rotateWrench } from "./vectors.ts";

/** Of the card's tool speed. The rest is left for what the law adds. */
const SPEED_SHARE = 0.9;

interface Setting {
  readonly model: RobotModel;
  readonly limits: StepLimits;
  readonly rampMs: number;
  readonly toolSpeedMps: number;
}

/** The share of a speed that is left as a force nears its bound. It is whole up to 1 − 1/`steepness` of the bound. */
export function easing(forceN: number, boundN: number, steepness = 1): number {
  return Math.max(0, Math.min(1, steepness * (1 - forceN / boundN)));
}

/** The reference of one insertion. Depth is along the axis that the tool had when it began. */
export class Advance {
  readonly position: Float64Array;
  /** Per tick. */
  readonly velocity: Float64Array;
  /** Whether the card's tool speed held the last step back. */
  capped = false;
  private readonly kinematics: Kinematics;
  private readonly solver: TwistSolver;
  private readonly jacobian: Float64Array;
  private readonly axis: Vec3;
  private readonly originAlongAxisM: number;
  private readonly twist = new Float64Array(6);
  private readonly wanted = new Float64Array(6);

  /** Depth counts from `originM`, or else from where `sent` is. */
  constructor(
    private readonly setting: Setting,
    sent: MotionState,
    originM: Vec3 | undefined,
  ) {
    const { count } = setting.limits;
    this.position = Float64Array.from(sent.position);
    this.velocity = new Float64Array(count);
    this.solver = new TwistSolver(count);
    this.jacobian = new Float64Array(6 * count);
    this.kinematics = new Kinematics(setting.model);
    this.kinematics.update(sent.position);
    const { toolRotation, toolPosition } = this.kinematics;
    this.axis = [toolRotation[2], toolRotation[5], toolRotation[8]];
    this.originAlongAxisM = dot(originM ?? toolPosition, this.axis);
  }

  /** Of the reference, before its last step. */
  get depthM(): number {
    return this.depthOf(this.kinematics.toolPosition);
  }

  depthOf(toolM: ArrayLike<number>): number {
    return dot(toolM, this.axis) - this.originAlongAxisM;
  }

  /** Gives up the lead that the reference had. */
  restartFrom(sent: MotionState): void {
    this.position.set(sent.position);
    this.twist.fill(0);
  }

  /** Moves on by one tick, ramping towards a twist that is per second and in the tool's frame. */
  step(toolTwist: Float64Array): void {
    const { kinematics, position, velocity, twist, wanted } = this;
    const { limits, rampMs, toolSpeedMps } = this.setting;
    kinematics.update(position);
    kinematics.jacobian(this.jacobian);
    rotateWrench(kinematics.toolRotation, toolTwist, wanted);
    const gain = lagGain(1000 * limits.periodS, rampMs);
    const share = Math.min(1, (SPEED_SHARE * toolSpeedMps) / length(wanted));
    this.capped = share < 1;
    for (let i = 0; i < 6; i++) twist[i] += gain * (share * wanted[i] * limits.periodS - twist[i]);
    this.solver.solve(this.jacobian, twist, velocity);
    for (let joint = 0; joint < limits.count; joint++) position[joint] += velocity[joint];
  }
}
