import type { ContactState } from "../../machines/contact.ts";
import type { Insertion } from "../cell/contact.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { RobotModel, Vec3 } from "../geometry/model.ts";
import { TwistSolver } from "../geometry/twist.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { MotionState } from "../motion/state.ts";
import type { Spring } from "./laws/law.ts";
import { dot, lagGain, length, rotateWrench } from "./vectors.ts";
import type { Wrench } from "./wrench.ts";

/** The reference gives way at this share of the admittance's rate. Below one, that loop is stable at any lag. */
const GIVE_SHARE = 0.7;
/** Of the card's tool speed. The rest is left for what the admittance adds. */
const SPEED_SHARE = 0.9;

interface Setting {
  readonly model: RobotModel;
  readonly limits: StepLimits;
  readonly linear: Spring;
  readonly insertion: Insertion;
  readonly toolSpeedMps: number;
}

function speedOf(state: ContactState, { speedMps, slowSpeedMps }: Insertion): number {
  if (state === "APPROACH" || state === "INSERT") return speedMps;
  return state === "CONTACT_CANDIDATE" || state === "ALIGN" ? slowSpeedMps : 0;
}

/** The reference of one insertion: along the axis that the tool had when it began. */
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
  private readonly sideways = new Float64Array(6);
  private givenM = 0;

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

  depthOf(toolM: ArrayLike<number>): number {
    return dot(toolM, this.axis) - this.originAlongAxisM;
  }

  /** Gives up the lead that the reference had. */
  restartFrom(sent: MotionState): void {
    this.position.set(sent.position);
    this.twist.fill(0);
  }

  step(state: ContactState, wrench: Wrench): void {
    const { kinematics, position, velocity, twist, axis, sideways } = this;
    const { limits, insertion, toolSpeedMps } = this.setting;
    kinematics.update(position);
    kinematics.jacobian(this.jacobian);
    const speedMps = this.forwardSpeed(state, wrench.pushN);
    this.giveWay(state, wrench);
    const gain = lagGain(1000 * limits.periodS, insertion.rampMs);
    const share = Math.min(
      1,
      (SPEED_SHARE * toolSpeedMps) / Math.sqrt(speedMps ** 2 + dot(sideways, sideways)),
    );
    this.capped = share < 1;
    for (let i = 0; i < 3; i++)
      twist[i] += gain * (share * (speedMps * axis[i] + sideways[i]) * limits.periodS - twist[i]);
    this.solver.solve(this.jacobian, twist, velocity);
    for (let joint = 0; joint < limits.count; joint++) position[joint] += velocity[joint];
  }

  /** It falls to zero as the force nears `pushN`, and where the spring would give that force at the seat. */
  private forwardSpeed(state: ContactState, pushN: number): number {
    const { insertion, linear } = this.setting;
    const endM = insertion.depthM + insertion.pushN / linear.stiffnessNPerM;
    if (this.depthOf(this.kinematics.toolPosition) >= endM) return 0;
    return speedOf(state, insertion) * Math.max(0, Math.min(1, 1 - pushN / insertion.pushN));
  }

  /** While aligning the reference follows the chamfer, so that the spring does not press the part on the wall. */
  private giveWay(state: ContactState, wrench: Wrench): void {
    const { sideways, axis } = this;
    const { linear, limits } = this.setting;
    sideways.fill(0);
    if (state !== "ALIGN" || this.givenM >= linear.maxOffsetM) return;
    rotateWrench(this.kinematics.toolRotation, wrench.value, sideways);
    const alongN = dot(sideways, axis);
    for (let i = 0; i < 3; i++)
      sideways[i] = (GIVE_SHARE * (sideways[i] - alongN * axis[i])) / linear.dampingNsPerM;
    this.givenM += length(sideways) * limits.periodS;
  }
}
