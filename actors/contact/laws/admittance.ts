import type { ReasonCode } from "../../../machines/reasons.ts";
import type { AdmittanceGains, PerAxis } from "../../cell/contact-laws.ts";
import { TwistSolver } from "../../geometry/twist.ts";
import { addScaled, copy, dot, length, subtract, type Vector, vector } from "../../geometry/vector.ts";
import { limitStep } from "../../motion/limiter.ts";
import type { MotionState } from "../../motion/state.ts";
import { lagGain } from "../vectors.ts";
import { gainsOf } from "./axes.ts";
import { shorten } from "./bounds.ts";
import type { Compliance } from "./compliance.ts";
import { CompliantLaw, type LawSetting } from "./compliant-law.ts";

/** Of the energy allowed, the most that the mass of one half may hold. */
const KINETIC_SHARE = 0.25;

/** The mass of M·ẍ + D·ẋ + K·x = F, for the linear or the angular half of a twist. */
class Mass {
  /** What the offset's velocity gains in this tick. */
  readonly change = vector();
  /** The least share of a shortfall in velocity that one tick makes up. */
  leastGain = 0;
  kineticJ = 0;
  private readonly mass: Vector;
  private readonly heaviest: number;
  private readonly maxSpeed: number;
  private readonly gains = vector();
  private readonly mobility = vector();

  constructor(
    private readonly compliance: Compliance,
    mass: PerAxis,
    maxSpeed: number,
    private readonly maxAcceleration: number,
    maxStoredJ: number,
  ) {
    this.mass = gainsOf(mass);
    this.heaviest = Math.max(...this.mass);
    this.maxSpeed = Math.min(maxSpeed, Math.sqrt((2 * KINETIC_SHARE * maxStoredJ) / this.heaviest));
  }

  weigh(): number {
    const { axes, velocity } = this.compliance;
    axes.apply(this.mass, this.heaviest, velocity, this.change);
    this.kineticJ = dot(this.change, velocity) / 2;
    return this.kineticJ;
  }

  /**
   * The law as ẍ = (D/M)·(v − ẋ). Bounding this v bounds speed, offset and energy with no jolt and no
   * windup. `spareJ` is how much more the law may store. Returns whether a bound acted.
   */
  step(spareJ: number): boolean {
    const { change, gains, mobility, compliance } = this;
    const { axes, damping, stiffness, forceDamping, periodS } = compliance;
    const { forceAxis } = axes;
    const forceGain = forceAxis ? lagGain(periodS, this.heaviest / forceDamping) : 1;
    this.leastGain = forceGain;
    for (let axis = 0; axis < 3; axis++) {
      gains[axis] = lagGain(periodS, this.mass[axis] / damping[axis]);
      mobility[axis] = 1 / (damping[axis] + stiffness[axis] * periodS);
      this.leastGain = Math.min(this.leastGain, gains[axis]);
    }
    copy(compliance.drive, change);
    addScaled(change, 1, compliance.sensed);
    axes.apply(mobility, forceAxis ? 1 / forceDamping : 0, change, change);
    // Along a regulated axis the offset undoes whatever the reference does.
    if (forceAxis) addScaled(change, -dot(compliance.referenceVelocity, forceAxis), forceAxis);
    const tooFar = this.keepWithinReach(change, spareJ);
    const tooFast = shorten(change, this.maxSpeed);
    subtract(change, compliance.velocity, change);
    axes.apply(gains, forceGain, change, change);
    if (forceAxis) addScaled(change, (forceGain - 1) * dot(compliance.referenceChange, forceAxis), forceAxis);
    return shorten(change, this.maxAcceleration * periodS) || tooFar || tooFast;
  }

  private keepWithinReach(velocity: Vector, spareJ: number): boolean {
    const { offset, springJ, terms, periodS } = this.compliance;
    const distance = length(offset);
    if (distance === 0) return false;
    const byEnergy = springJ > 0 ? distance * Math.sqrt(Math.max(0, 1 + spareJ / springJ)) : Infinity;
    // A quarter of the gain is the fastest approach that does not overshoot, if the mass may brake so hard.
    const closingPerS = Math.min(this.leastGain / (4 * periodS), this.maxAcceleration / this.maxSpeed);
    const mostOutward = closingPerS * (Math.min(terms.maxOffset, byEnergy) - distance);
    const excess = dot(velocity, offset) / distance - mostOutward;
    if (excess > 0) addScaled(velocity, -excess / distance, offset);
    return excess > 0;
  }
}

/**
 * Makes the tool of a position-controlled arm yield to the wrench. The offset is not integrated here but
 * read from what was really sent, so a limit that binds cannot wind it up.
 */
export class Admittance extends CompliantLaw {
  readonly effort = null;
  private readonly sliding: Mass;
  private readonly turning: Mass;
  private readonly maxStoredJ: number;
  private readonly solver: TwistSolver;
  private readonly wanted: Float64Array;
  private readonly twist = new Float64Array(6);

  constructor(setting: LawSetting, gains: AdmittanceGains) {
    super(setting, gains);
    const { linear, angular, maxStoredJ } = gains;
    this.sliding = new Mass(
      this.linear,
      linear.massKg,
      linear.maxSpeedMps,
      linear.maxAccelerationMps2,
      maxStoredJ,
    );
    this.turning = new Mass(
      this.angular,
      angular.inertiaKgM2,
      angular.maxSpeedRadps,
      angular.maxAccelerationRadps2,
      maxStoredJ,
    );
    this.maxStoredJ = maxStoredJ;
    this.solver = new TwistSolver(setting.limits.count);
    this.wanted = new Float64Array(setting.limits.count);
  }

  protected armOf(sent: MotionState): MotionState {
    return sent;
  }

  protected render(sent: MotionState): ReasonCode | null {
    const { linear, angular, sliding, turning, twist, wanted, limits, motion } = this;
    const { reference } = motion;
    this.storedJ += sliding.weigh() + turning.weigh();
    this.suppliedJ += linear.referenceWorkJ(linear.sensed, -1) + angular.referenceWorkJ(angular.sensed, -1);
    const spareJ = this.maxStoredJ - this.storedJ;
    if (sliding.step(spareJ)) this.saturated = true;
    if (turning.step(spareJ)) this.saturated = true;
    // The joints are damped directly, so that spare ones are too. The twist adds what the law wants beyond that.
    const gain = sliding.leastGain;
    for (let i = 0; i < 6; i++) {
      const change = i < 3 ? sliding.change[i] : turning.change[i - 3];
      twist[i] = (change + gain * motion.velocity[i]) * limits.periodS;
    }
    this.solver.solve(motion.jacobian, twist, wanted);
    for (let joint = 0; joint < limits.count; joint++) {
      const acceleration = reference.acceleration[joint];
      wanted[joint] +=
        acceleration - gain * (sent.velocity[joint] - reference.velocity[joint] + acceleration);
    }
    return limitStep(sent, limits, wanted, this.next);
  }
}
