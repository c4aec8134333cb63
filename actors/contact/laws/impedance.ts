import type { ImpedanceGains } from "../../cell/contact-laws.ts";
import { Feedback } from "../../drives/feedback.ts";
import { TwistSolver, twistOf } from "../../geometry/twist.ts";
import { length, scale, subtract, type Vector, vector } from "../../geometry/vector.ts";
import type { StepLimits } from "../../motion/limits.ts";
import { MotionState } from "../../motion/state.ts";
import { Tracker } from "../../motion/tracker.ts";
import type { StatePacket } from "../../packets.ts";
import { shorten, slew } from "./bounds.ts";
import type { Compliance } from "./compliance.ts";
import { CompliantLaw, type LawSetting } from "./compliant-law.ts";
import type { ToolMotion } from "./tool-motion.ts";

/** How keenly `next` follows the measured arm. */
const FOLLOWING_POLE_PER_S = 100;

/** The linear or the angular half of the commanded wrench, bounded in size and rate. */
class Exertion {
  private readonly wanted = vector();

  constructor(
    private readonly compliance: Compliance,
    private readonly exerted: Vector,
    private readonly most: number,
    private readonly rate: number,
  ) {}

  /** Returns whether a bound acted. At the start, the rate counts from what the tool is felt to exert. */
  step(starting: boolean): boolean {
    const { compliance, wanted, exerted } = this;
    if (starting) scale(compliance.sensed, -1, exerted);
    subtract(compliance.drive, compliance.drag, wanted);
    const tooHard = shorten(wanted, this.most);
    const tooSudden = slew(exerted, wanted, this.rate * compliance.periodS);
    return tooHard || tooSudden || length(compliance.offset) > compliance.terms.maxOffset;
  }

  referenceWorkJ(): number {
    return this.compliance.referenceWorkJ(this.exerted, 1);
  }
}

/** A spring and damper on the joints, less all of it that the tool would feel: (I − J⁺J)·τ. */
class Posture {
  private readonly solver: TwistSolver;
  private readonly felt = new Float64Array(6);
  private readonly atTool: Float64Array;

  constructor(
    private readonly gains: NonNullable<ImpedanceGains["nullSpace"]>,
    private readonly limits: StepLimits,
  ) {
    this.solver = new TwistSolver(limits.count);
    this.atTool = new Float64Array(limits.count);
  }

  write(arm: MotionState, { reference, jacobian }: ToolMotion, out: Float64Array): void {
    const { gains, felt, atTool } = this;
    const { armJoints, periodS } = this.limits;
    for (const joint of armJoints) {
      out[joint] =
        gains.stiffnessNmPerRad * (reference.position[joint] - arm.position[joint]) +
        (gains.dampingNmsPerRad * (reference.velocity[joint] - arm.velocity[joint])) / periodS;
    }
    twistOf(jacobian, out, felt);
    this.solver.solve(jacobian, felt, atTool);
    for (const joint of armJoints) out[joint] -= atTool[joint];
  }
}

/** F = K·e + D·ė + F_ff at the tool of a torque-controlled arm, and τ = JᵀF plus the posture's torque. */
export class Impedance extends CompliantLaw {
  readonly effort: Float64Array;
  /** F, about the tool point and in the base frame. */
  readonly exerted = new Float64Array(6);
  private readonly pushing: Exertion;
  private readonly turning: Exertion;
  private readonly posture: Posture | null;
  private readonly measured: MotionState;
  private readonly tracker: Tracker;
  private readonly feedback: Feedback;
  private starting = true;

  constructor(setting: LawSetting, gains: ImpedanceGains) {
    super(setting, gains);
    const { limits } = setting;
    const { linear, angular, nullSpace } = gains;
    this.effort = new Float64Array(limits.count);
    this.pushing = new Exertion(
      this.linear,
      this.exerted.subarray(0, 3),
      linear.maxForceN,
      linear.maxRateNPerS,
    );
    this.turning = new Exertion(
      this.angular,
      this.exerted.subarray(3),
      angular.maxTorqueNm,
      angular.maxRateNmPerS,
    );
    this.posture = nullSpace && limits.armJoints.length > 6 ? new Posture(nullSpace, limits) : null;
    this.measured = new MotionState(limits.count);
    this.feedback = new Feedback(setting.cell, "torque");
    this.tracker = new Tracker(limits, FOLLOWING_POLE_PER_S);
  }

  override restartFrom(sent: MotionState): void {
    super.restartFrom(sent);
    this.measured.position.set(sent.position);
    this.measured.velocity.set(sent.velocity);
    this.starting = true;
  }

  /** The first reading alone says nothing of the velocity, so that stays the last command's. */
  protected armOf(_sent: MotionState, state: StatePacket): MotionState {
    const { feedback, measured } = this;
    feedback.observe(state, state.t);
    for (let joint = 0; joint < feedback.q.length; joint++) {
      measured.position[joint] = feedback.q[joint];
      if (!this.starting) measured.velocity[joint] = feedback.speed[joint] * this.limits.periodS;
    }
    return measured;
  }

  /** `next` only tells where the arm is, so no limit on it shapes the command. */
  protected render(sent: MotionState): null {
    const { pushing, turning, effort, exerted, measured, motion } = this;
    if (pushing.step(this.starting)) this.saturated = true;
    if (turning.step(this.starting)) this.saturated = true;
    this.starting = false;
    this.suppliedJ += pushing.referenceWorkJ() + turning.referenceWorkJ();
    this.posture?.write(measured, motion, effort);
    for (let joint = 0; joint < effort.length; joint++) {
      let torque = this.posture && !this.limits.isGripper[joint] ? effort[joint] : 0;
      for (let row = 0; row < 6; row++) torque += motion.jacobian[row * effort.length + joint] * exerted[row];
      effort[joint] = torque;
    }
    this.tracker.step(sent, measured.position, measured.velocity, measured.acceleration, this.next);
    return null;
  }
}
