import type { Vector } from "../../geometry/vector.ts";
import { within } from "./bounds.ts";

/** Exerting less than this share of its target, the tool has met nothing to press on. */
const ENGAGED_SHARE = 0.5;
/** Over this last share of the offset allowed, the push fades to nothing. */
const FADE_SHARE = 0.2;

export interface RegulatorTerms {
  /** A live unit vector in the base frame. */
  readonly axis: Vector;
  readonly goal: number;
  readonly rampS: number;
  readonly damping: number;
  readonly integralPerS: number;
  readonly maxCorrection: number;
}

/** Holds the force along one axis, or the torque about it: the target itself, and an integral of the error. */
export class Regulator {
  /** On its ramp. */
  target = 0;
  /** What the sensor says that the tool exerts. */
  exerted = 0;
  /** Whether the target is at the end of its ramp. */
  ramped = false;
  saturated = false;
  private correction = 0;

  constructor(
    readonly terms: RegulatorTerms,
    private readonly bounds: Readonly<Record<"maxDemand" | "demandRate" | "maxOffset", number>>,
    private readonly periodS: number,
  ) {}

  get engaged(): boolean {
    return this.exerted / this.target > ENGAGED_SHARE;
  }

  restartFrom(exerted: number): void {
    this.target = exerted;
    this.correction = 0;
  }

  /** `demanded` adds to the card's goal. `heldBack` says that a bound of the law acted on the last step. */
  step(demanded: number, exerted: number, offset: number, heldBack: boolean): number {
    const { terms, bounds, periodS } = this;
    const gap = within(terms.goal + demanded, bounds.maxDemand) - this.target;
    const rate = Math.min(bounds.demandRate, Math.abs(terms.goal) / terms.rampS || Infinity);
    this.ramped = Math.abs(gap) <= rate * periodS;
    this.target += within(gap, rate * periodS);
    this.exerted = exerted;
    // An error that pushing harder cannot mend is not summed, nor one that is only the ramp's lag.
    if (this.engaged && this.ramped && !heldBack) {
      const growth = terms.integralPerS * periodS * (this.target - exerted);
      this.correction = within(this.correction + growth, terms.maxCorrection);
    }
    const push = this.target + this.correction;
    const room = (1 - (Math.sign(push) * offset) / bounds.maxOffset) / FADE_SHARE;
    this.saturated = room < 1;
    return push * within(room, 1);
  }
}
