import type { Finding } from "../../../machines/reasons.ts";
import type { HybridGains } from "../../cell/contact-laws.ts";
import {
  addScaled,
  copy,
  dot,
  length,
  normalise,
  subtract,
  type Vector,
  vector,
} from "../../geometry/vector.ts";
import { brief } from "../../numbers.ts";
import { lagGain } from "../vectors.ts";

/** Each stretch of sliding that gives one measurement is this share of `refineOverM`. */
const STRETCH_SHARE = 0.2;
/** A stretch that goes this steeply into the surface, as a sine, is the tool sinking in and not sliding. */
const MOST_SINKING = 0.7;

/**
 * Refines a declared normal. The force alone would mislead, since friction tilts it. But friction lies
 * along the sliding, and the normal across it: so the normal is the force less its part along the way slid.
 */
export class ContactFrame {
  /** Set once the surface has shown itself to lie too far from where it was declared. */
  finding: Finding | null = null;
  private readonly fromM = vector();
  private readonly slid = vector();
  private readonly pushed = vector();
  private sliding = false;

  /** Both are unit vectors into the surface. `axis` is refined in place. */
  constructor(
    private readonly gains: HybridGains,
    private readonly declared: Vector,
    private readonly axis: Vector,
  ) {}

  observe(toolM: Vector, sensed: Vector, pressing: boolean): void {
    const { slid, pushed, axis, gains } = this;
    if (!pressing || !this.sliding) this.beginStretch(toolM);
    this.sliding = pressing;
    subtract(pushed, sensed, pushed);
    subtract(toolM, this.fromM, slid);
    const slidM = length(slid);
    if (slidM < STRETCH_SHARE * gains.refineOverM) return;
    normalise(slid);
    if (Math.abs(dot(slid, axis)) < MOST_SINKING) {
      addScaled(pushed, -dot(pushed, slid), slid);
      normalise(pushed);
      subtract(pushed, axis, pushed);
      addScaled(axis, lagGain(slidM, gains.refineOverM), pushed);
      normalise(axis);
      this.finding ??= this.tooTilted();
    }
    this.beginStretch(toolM);
  }

  private beginStretch(toolM: Vector): void {
    copy(toolM, this.fromM);
    this.pushed.fill(0);
  }

  private tooTilted(): Finding | null {
    const value = Math.acos(Math.min(1, dot(this.axis, this.declared)));
    const bound = this.gains.maxTiltRad;
    if (value <= bound) return null;
    const message = `surface: its normal is ${brief(value)} rad from the declared one, the limit is ${bound}. Check the card's press.frame and press.direction.`;
    return { code: "WRONG_NORMAL", subject: "surface", value, bound, message };
  }
}
