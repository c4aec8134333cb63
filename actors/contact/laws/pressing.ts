import type { Finding } from "../../../machines/reasons.ts";
import type { ForceGains, HybridGains, Press } from "../../cell/contact-laws.ts";
import { rotate } from "../../geometry/transform.ts";
import { normalise, type Vector, vector } from "../../geometry/vector.ts";
import type { Compliance } from "./compliance.ts";
import { ContactFrame } from "./contact-frame.ts";
import type { RegulatorTerms } from "./regulator.ts";

export interface PressOrder {
  readonly press: Press;
  readonly force: ForceGains;
  /** Null in force mode, whose axis stays as it is declared. */
  readonly hybrid: HybridGains | null;
}

/** What force and hybrid control add to the law beneath them: the axis, and the evidence that it is pressed on. */
export class Pressing {
  readonly linear: RegulatorTerms;
  readonly angular: RegulatorTerms | null;
  private readonly direction: Vector;
  private readonly declared = vector();
  private readonly axis = vector();
  private readonly frame: ContactFrame | null;
  private readonly press: Press;
  private aimed = false;
  private heldMs = 0;

  /** `rotation` is that of the card's frame. */
  constructor(
    { press, force, hybrid }: PressOrder,
    private readonly rotation: Float64Array,
  ) {
    const shared = { axis: this.axis, rampS: press.rampMs / 1000, integralPerS: force.integralPerS };
    const { linear, angular } = force;
    const terms = (goal: number, damping: number, maxCorrection: number): RegulatorTerms => ({
      ...shared,
      goal,
      damping,
      maxCorrection,
    });
    this.linear = terms(press.forceN, linear.dampingNsPerM, linear.maxCorrectionN);
    this.angular =
      angular && press.torqueNm !== undefined
        ? terms(press.torqueNm, angular.dampingNmsPerRad, angular.maxCorrectionNm)
        : null;
    this.press = press;
    this.direction = Float64Array.from(press.direction);
    normalise(this.direction);
    this.frame = hybrid && new ContactFrame(hybrid, this.declared, this.axis);
  }

  get finding(): Finding | null {
    return this.frame?.finding ?? null;
  }

  get forceHeld(): boolean {
    return this.heldMs >= this.press.settledAfterMs;
  }

  /** Before the law's step. A contact frame is declared once, and from then on only measured. */
  aim(): void {
    if (this.frame && this.aimed) return;
    rotate(this.rotation, this.direction, this.declared);
    rotate(this.rotation, this.direction, this.axis);
    this.aimed = true;
  }

  /** After it. */
  observe(toolM: Vector, { regulator, sensed, periodS }: Compliance): void {
    if (!regulator) return;
    const isNear =
      regulator.ramped && Math.abs(regulator.exerted - regulator.target) <= this.press.toleranceN;
    this.heldMs = isNear ? this.heldMs + 1000 * periodS : 0;
    this.frame?.observe(toolM, sensed, regulator.ramped && regulator.engaged);
  }
}
