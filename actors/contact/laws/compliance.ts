import type { PerAxis } from "../../cell/contact-laws.ts";
import { addScaled, copy, dot, subtract, type Vector, vector } from "../../geometry/vector.ts";
import { Axes, gainsOf } from "./axes.ts";
import { shorten, slew, within } from "./bounds.ts";
import type { Demand } from "./law.ts";
import { Regulator, type RegulatorTerms } from "./regulator.ts";
import type { ToolMotion } from "./tool-motion.ts";

/** In N and m for the linear half, in N·m and rad for the angular one. */
export interface ComplianceTerms {
  readonly first: 0 | 3;
  readonly rotation: Float64Array;
  readonly stiffness: PerAxis;
  readonly damping: PerAxis;
  readonly maxOffset: number;
  readonly maxDemand: number;
  readonly demandRate: number;
  readonly stiffnessRatePerS: number;
  readonly regulated: RegulatorTerms | null;
}

/**
 * What impedance and admittance share, for the linear or the angular half of a twist: the tool is to exert
 * F = S_p·(F_ff − K·x) + S_f·F_force − D·ẋ.
 */
export class Compliance {
  readonly axes: Axes;
  readonly regulator: Regulator | null;
  readonly offset: Vector;
  readonly velocity: Vector;
  readonly referenceVelocity: Vector;
  readonly referenceChange: Vector;
  readonly sensed: Vector;
  /** As they are now, for each axis of the frame. */
  readonly stiffness: Vector;
  readonly damping = vector();
  /** Along the regulator's axis. */
  forceDamping = 0;
  /** F without its damping. */
  readonly drive = vector();
  /** D·ẋ. Along the regulator's axis it is the tool's own velocity that is damped: the reference has no say. */
  readonly drag = vector();
  springJ = 0;
  /** By the demand and by changes of stiffness, in the last step. */
  suppliedJ = 0;
  saturated = false;
  private readonly fullStiffness: Vector;
  private readonly fullDamping: Vector;
  private readonly feedForward = vector();
  private readonly demanded = vector();
  private readonly pull = vector();
  private readonly lastOffset = vector();
  private starting = true;

  constructor(
    readonly terms: ComplianceTerms,
    motion: ToolMotion,
    readonly periodS: number,
  ) {
    const half = (whole: Float64Array): Vector => whole.subarray(terms.first, terms.first + 3);
    this.axes = new Axes(terms.rotation, terms.regulated?.axis ?? null);
    this.regulator = terms.regulated && new Regulator(terms.regulated, terms, periodS);
    this.offset = half(motion.offset);
    this.velocity = half(motion.velocity);
    this.referenceVelocity = half(motion.referenceVelocity);
    this.referenceChange = half(motion.referenceChange);
    this.sensed = half(motion.sensed);
    this.fullStiffness = gainsOf(terms.stiffness);
    this.stiffness = gainsOf(terms.stiffness);
    this.fullDamping = gainsOf(terms.damping);
  }

  restart(): void {
    this.starting = true;
    this.springJ = 0;
  }

  /** `heldBack` says that a bound of the law acted on the last step. */
  step(demand: Demand, heldBack: boolean): void {
    const { axes, pull, drive, offset, lastOffset } = this;
    this.retune(demand);
    if (this.starting) copy(offset, lastOffset);
    axes.apply(this.stiffness, 0, lastOffset, pull);
    this.suppliedJ = dot(pull, lastOffset) / 2 - this.springJ;
    axes.apply(this.stiffness, 0, offset, pull);
    this.springJ = dot(pull, offset) / 2;
    axes.apply(this.damping, this.forceDamping, this.velocity, this.drag);
    const { forceAxis } = axes;
    if (forceAxis)
      addScaled(this.drag, this.forceDamping * dot(this.referenceVelocity, forceAxis), forceAxis);
    if (this.starting) this.takeOver();
    this.follow(demand, heldBack);
    this.suppliedJ += dot(drive, offset) - dot(drive, lastOffset);
    subtract(drive, pull, drive);
    copy(offset, lastOffset);
  }

  /** What the reference did in this tick by moving, while the tool exerted `sign` × `wrench`. */
  referenceWorkJ(wrench: Vector, sign: number): number {
    const { forceAxis } = this.axes;
    const { referenceVelocity } = this;
    let powerW = sign * dot(wrench, referenceVelocity);
    // Along a regulated axis it is the push that works, over the tool's own travel and not only the offset's.
    if (forceAxis)
      powerW +=
        (dot(this.drive, forceAxis) - sign * dot(wrench, forceAxis)) * dot(referenceVelocity, forceAxis);
    return powerW * this.periodS;
  }

  private retune({ stiffnessShare, dampingScale }: Demand): void {
    const { stiffness, fullStiffness, terms } = this;
    for (let axis = 0; axis < 3; axis++) {
      const full = fullStiffness[axis];
      const gap = full * Math.max(0, Math.min(1, stiffnessShare[terms.first + axis])) - stiffness[axis];
      stiffness[axis] += this.starting ? gap : within(gap, full * terms.stiffnessRatePerS * this.periodS);
      this.damping[axis] = dampingScale * this.fullDamping[axis];
    }
    this.forceDamping = dampingScale * (terms.regulated?.damping ?? 0);
  }

  /** The feed-forward starts at whatever keeps the tool exerting what it does, and slews from there. */
  private takeOver(): void {
    const { feedForward, regulator } = this;
    subtract(this.pull, this.sensed, feedForward);
    regulator?.restartFrom(dot(feedForward, regulator.terms.axis));
    this.axes.select(feedForward, 0);
    this.starting = false;
  }

  /** Leaves S_p·F_ff + S_f·F_force in `drive`. */
  private follow({ wrench }: Demand, heldBack: boolean): void {
    const { demanded, regulator, terms } = this;
    for (let axis = 0; axis < 3; axis++) demanded[axis] = wrench[terms.first + axis];
    this.saturated = shorten(demanded, terms.maxDemand);
    let push = 0;
    if (regulator) {
      const { axis } = regulator.terms;
      push = regulator.step(dot(demanded, axis), -dot(this.sensed, axis), dot(this.offset, axis), heldBack);
      this.saturated ||= regulator.saturated;
    }
    this.axes.select(demanded, 0);
    slew(this.feedForward, demanded, terms.demandRate * this.periodS);
    copy(this.feedForward, this.drive);
    this.axes.select(this.drive, push);
  }
}
