import type { ReasonCode } from "../../../machines/reasons.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import { Kinematics } from "../../geometry/kinematics.ts";
import type { RobotModel } from "../../geometry/model.ts";
import { TwistSolver } from "../../geometry/twist.ts";
import { limitStep } from "../../motion/limiter.ts";
import type { StepLimits } from "../../motion/limits.ts";
import { MotionState } from "../../motion/state.ts";
import type { StatePacket } from "../../packets.ts";
import { dot, lagGain, length, rotateWrench } from "../vectors.ts";
import type { Demand, Law, Spring } from "./law.ts";

/** M·ẍ + D·ẋ + K·x = F for the linear or the angular half of a twist, with rates per tick. */
class Half {
  /** The share of a shortfall in velocity that one tick makes up. */
  readonly gain: number;
  private readonly velocityPerForce: number;
  private readonly maxVelocity: number;

  constructor(
    private readonly first: 0 | 3,
    private readonly terms: Readonly<
      Record<"mass" | "damping" | "stiffness" | "maxOffset" | "maxSpeed", number>
    >,
    periodS: number,
  ) {
    this.gain = lagGain(periodS, terms.mass / terms.damping);
    this.velocityPerForce = periodS / (terms.damping + terms.stiffness * periodS);
    this.maxVelocity = terms.maxSpeed * periodS;
  }

  /** The law as ẍ = (D/M)·(v − ẋ). Bounding this v bounds speed and offset with no jolt and no windup. */
  settlingVelocity(force: Float64Array, offset: Float64Array, out: Float64Array): void {
    const { first, terms } = this;
    const end = first + 3;
    for (let i = first; i < end; i++)
      out[i] = this.velocityPerForce * (force[i] - terms.stiffness * offset[i]);
    const distance = length(offset, first);
    // A quarter of the gain is the fastest approach to the bound that does not overshoot it.
    const mostOutward = ((terms.maxOffset - distance) * this.gain) / 4;
    const excess = distance > 0 ? dot(out, offset, first) / distance - mostOutward : 0;
    if (excess > 0) for (let i = first; i < end; i++) out[i] -= (excess * offset[i]) / distance;
    const share = this.maxVelocity / length(out, first);
    if (share < 1) for (let i = first; i < end; i++) out[i] *= share;
  }
}

function lawsOf({ linear, angular }: ContactSettings["admittance"], periodS: number): [Half, Half] {
  const sliding = {
    mass: linear.massKg,
    damping: linear.dampingNsPerM,
    stiffness: linear.stiffnessNPerM,
    maxOffset: linear.maxOffsetM,
    maxSpeed: linear.maxSpeedMps,
  };
  const turning = {
    mass: angular.inertiaKgM2,
    damping: angular.dampingNmsPerRad,
    stiffness: angular.stiffnessNmPerRad,
    maxOffset: angular.maxOffsetRad,
    maxSpeed: angular.maxSpeedRadps,
  };
  return [new Half(0, sliding, periodS), new Half(3, turning, periodS)];
}

/**
 * Makes the tool yield to a wrench, about the tool point and in the base frame. The offset is not
 * integrated here but read from what was really sent, so a limit that binds cannot wind it up.
 */
export class Admittance implements Law {
  readonly next: Float64Array;
  readonly effort = null;
  readonly spring: Spring;
  saturated = false;
  storedJ = 0;
  suppliedJ = 0;
  /** How far the reference moved along the tool's axis in the last step. */
  referenceAdvanceM = 0;
  readonly kinematics: Kinematics;
  /** Feasibility's motion, without the yielding. */
  private readonly reference: MotionState;
  private readonly solver: TwistSolver;
  private readonly linear: Half;
  private readonly angular: Half;
  private readonly jacobian: Float64Array;
  private readonly wanted: Float64Array;
  private readonly force = new Float64Array(6);
  private readonly offset = new Float64Array(6);
  private readonly velocity = new Float64Array(6);
  private readonly twist = new Float64Array(6);

  constructor(
    model: RobotModel,
    private readonly limits: StepLimits,
    settings: ContactSettings["admittance"],
  ) {
    this.next = new Float64Array(limits.count);
    this.spring = settings.linear;
    this.reference = new MotionState(limits.count);
    this.kinematics = new Kinematics(model);
    this.solver = new TwistSolver(limits.count);
    [this.linear, this.angular] = lawsOf(settings, limits.periodS);
    this.jacobian = new Float64Array(6 * limits.count);
    this.wanted = new Float64Array(limits.count);
  }

  /** Makes the offset zero. */
  restartFrom(sent: MotionState): void {
    this.reference.copyFrom(sent);
    this.referenceAdvanceM = 0;
  }

  /** Writes the position to send in place of `next`, and returns the binding limit. */
  step(
    sent: MotionState,
    next: ArrayLike<number>,
    _state: StatePacket,
    wrench: Float64Array,
    _demand: Demand,
  ): ReasonCode | null {
    const out = this.next;
    const { reference, kinematics, linear, angular, twist, velocity, wanted, limits } = this;
    kinematics.update(sent.position);
    kinematics.jacobian(this.jacobian);
    rotateWrench(kinematics.toolRotation, wrench, this.force);
    this.toolDifference(sent.position, reference.position, this.offset);
    this.toolDifference(sent.velocity, reference.velocity, velocity);
    linear.settlingVelocity(this.force, this.offset, twist);
    angular.settlingVelocity(this.force, this.offset, twist);
    // The joints are damped directly, so that spare ones are too. The twist adds what the law wants beyond that.
    for (let i = 0; i < 6; i++) {
      twist[i] = (i < 3 ? linear : angular).gain * (twist[i] - velocity[i]) + linear.gain * velocity[i];
    }
    this.solver.solve(this.jacobian, twist, wanted);
    for (let joint = 0; joint < limits.count; joint++) {
      const referenceAcceleration = next[joint] - reference.position[joint] - reference.velocity[joint];
      wanted[joint] +=
        referenceAcceleration - linear.gain * (sent.velocity[joint] - reference.velocity[joint]);
    }
    const binding = limitStep(sent, limits, wanted, out);
    // Rounding must not keep a gripper from coming to rest.
    for (let joint = 0; joint < limits.count; joint++) if (limits.isGripper[joint]) out[joint] = next[joint];
    this.followReference(next);
    return binding;
  }

  private followReference(next: ArrayLike<number>): void {
    const { twist, reference } = this;
    const rotation = this.kinematics.toolRotation;
    this.toolDifference(next, reference.position, twist);
    this.referenceAdvanceM = twist[0] * rotation[2] + twist[1] * rotation[5] + twist[2] * rotation[8];
    reference.push(next);
  }

  /** J·(a − b). */
  private toolDifference(a: ArrayLike<number>, b: Float64Array, out: Float64Array): void {
    const { jacobian } = this;
    for (let row = 0; row < 6; row++) {
      let sum = 0;
      for (let joint = 0; joint < b.length; joint++)
        sum += jacobian[row * b.length + joint] * (a[joint] - b[joint]);
      out[row] = sum;
    }
  }
}
