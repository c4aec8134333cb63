import type { Finding, ReasonCode } from "../../../machines/reasons.ts";
import type { Cell } from "../../cell/cell.ts";
import type { DemandBounds, PerAxis } from "../../cell/contact-laws.ts";
import type { Kinematics } from "../../geometry/kinematics.ts";
import type { Placement } from "../../geometry/placement.ts";
import { dot } from "../../geometry/vector.ts";
import type { StepLimits } from "../../motion/limits.ts";
import type { MotionState } from "../../motion/state.ts";
import type { StatePacket } from "../../packets.ts";
import { gainsOf, rotationOf } from "./axes.ts";
import { Compliance } from "./compliance.ts";
import type { Demand, Law, Spring } from "./law.ts";
import { Pressing, type PressOrder } from "./pressing.ts";
import { ToolMotion } from "./tool-motion.ts";

export interface LawSetting {
  readonly placement: Placement;
  readonly cell: Cell;
  readonly limits: StepLimits;
  readonly bounds: DemandBounds;
  /** For force and hybrid control. */
  readonly order: PressOrder | null;
}

interface SpringGains {
  readonly frame: string;
  readonly linear: { stiffnessNPerM: PerAxis; dampingNsPerM: PerAxis; maxOffsetM: number };
  readonly angular: { stiffnessNmPerRad: PerAxis; dampingNmsPerRad: PerAxis; maxOffsetRad: number };
}

/** A spring and damper at the tool. Impedance renders them as torques, and admittance as motion. */
export abstract class CompliantLaw implements Law {
  readonly next: Float64Array;
  abstract readonly effort: Float64Array | null;
  readonly spring: Spring;
  readonly kinematics: Kinematics;
  saturated = false;
  storedJ = 0;
  suppliedJ = 0;
  protected readonly limits: StepLimits;
  protected readonly motion: ToolMotion;
  protected readonly linear: Compliance;
  protected readonly angular: Compliance;
  private readonly pressing: Pressing | null;

  constructor(
    { cell, limits, bounds, order, placement }: LawSetting,
    { frame, linear, angular }: SpringGains,
  ) {
    this.limits = limits;
    this.next = new Float64Array(limits.count);
    this.motion = new ToolMotion(cell.model, limits);
    this.kinematics = this.motion.kinematics;
    this.pressing =
      order && new Pressing(order, rotationOf(order.press.frame, cell, this.kinematics, placement));
    const rotation = rotationOf(frame, cell, this.kinematics, placement);
    const { stiffnessRatePerS } = bounds;
    this.linear = new Compliance(
      {
        first: 0,
        rotation,
        stiffness: linear.stiffnessNPerM,
        damping: linear.dampingNsPerM,
        maxOffset: linear.maxOffsetM,
        maxDemand: bounds.maxForceN,
        demandRate: bounds.forceRateNPerS,
        stiffnessRatePerS,
        regulated: this.pressing?.linear ?? null,
      },
      this.motion,
      limits.periodS,
    );
    this.angular = new Compliance(
      {
        first: 3,
        rotation,
        stiffness: angular.stiffnessNmPerRad,
        damping: angular.dampingNmsPerRad,
        maxOffset: angular.maxOffsetRad,
        maxDemand: bounds.maxTorqueNm,
        demandRate: bounds.torqueRateNmPerS,
        stiffnessRatePerS,
        regulated: this.pressing?.angular ?? null,
      },
      this.motion,
      limits.periodS,
    );
    this.spring = {
      stiffnessNPerM: gainsOf(linear.stiffnessNPerM)[2],
      dampingNsPerM: gainsOf(linear.dampingNsPerM)[2],
      maxOffsetM: linear.maxOffsetM,
    };
  }

  get forceAxis(): Float64Array | null {
    return this.linear.axes.forceAxis;
  }

  get referenceM(): Float64Array {
    return this.motion.anchor.toolPosition;
  }

  get referenceAdvanceM(): number {
    const { regulator, referenceVelocity, forceDamping, periodS } = this.linear;
    if (!regulator) return this.motion.referenceAdvanceM;
    // Along a regulated axis it is the force that asks for motion, whatever the reference does.
    const { axis } = regulator.terms;
    const rotation = this.kinematics.toolRotation;
    const alongTool = axis[0] * rotation[2] + axis[1] * rotation[5] + axis[2] * rotation[8];
    const beyondMps = (regulator.target / forceDamping || 0) - dot(referenceVelocity, axis);
    return this.motion.referenceAdvanceM + alongTool * beyondMps * periodS;
  }

  get finding(): Finding | null {
    return this.pressing?.finding ?? null;
  }

  get forceHeld(): boolean {
    return this.pressing?.forceHeld ?? false;
  }

  restartFrom(sent: MotionState): void {
    this.motion.restartFrom(sent);
    this.linear.restart();
    this.angular.restart();
    this.saturated = false;
    this.storedJ = 0;
    this.suppliedJ = 0;
  }

  step(
    sent: MotionState,
    reference: readonly number[],
    state: StatePacket,
    wrench: Float64Array,
    demand: Demand,
  ): ReasonCode | null {
    const { linear, angular, pressing, limits } = this;
    this.motion.update(this.armOf(sent, state), reference, wrench);
    pressing?.aim();
    linear.step(demand, this.saturated);
    angular.step(demand, this.saturated);
    pressing?.observe(this.kinematics.toolPosition, linear);
    this.saturated = linear.saturated || angular.saturated;
    this.storedJ = linear.springJ + angular.springJ;
    this.suppliedJ = linear.suppliedJ + angular.suppliedJ;
    const binding = this.render(sent);
    // Rounding must not keep a gripper from coming to rest.
    for (let joint = 0; joint < limits.count; joint++)
      if (limits.isGripper[joint]) this.next[joint] = reference[joint];
    return binding;
  }

  /** The motion that the spring is fixed to. */
  protected abstract armOf(sent: MotionState, state: StatePacket): MotionState;
  /** Writes the command, adds its own share to `saturated` and the energies, and returns the binding limit. */
  protected abstract render(sent: MotionState): ReasonCode | null;
}
