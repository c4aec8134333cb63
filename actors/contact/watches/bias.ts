import type { Finding } from "../../../machines/reasons.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import { overBound } from "../over-bound.ts";
import { dot, length } from "../vectors.ts";
import type { Wrench } from "../wrench.ts";

/** A reading whose size is this near the weight's, as a share of what is unexplained, is that weight turned. */
const SAME_SIZE_SHARE = 0.35;
const OPPOSITE_COSINE = -0.9;

/** Bounds what may be taken for bias, at a tare and as it drifts. */
export class BiasWatch {
  private readonly maxBiasN: number;
  private refusal: Finding | null = null;

  constructor(
    { wrench: { maxBiasN }, maxForceN, touch }: ContactSettings,
    private readonly wrench: Wrench,
  ) {
    this.maxBiasN = maxBiasN ?? Math.max(maxForceN / 4, 4 * touch.forceN);
  }

  /** Tares, unless that would hide a real force or a wrong load. */
  tare(): void {
    const restN = length(this.wrench.recentMean);
    const excess = overBound("FORCE_AT_REST", "before any touch it reads", restN, this.maxBiasN, "N");
    this.refusal = this.turnedWeight(restN) ?? (restN > this.maxBiasN ? excess : null);
    if (!this.refusal) this.wrench.tare();
  }

  get finding(): Finding | null {
    const biasN = length(this.wrench.bias);
    if (this.refusal || biasN <= this.maxBiasN) return this.refusal;
    return overBound("WRENCH_DRIFT", "its zero has drifted to", biasN, this.maxBiasN, "N");
  }

  private turnedWeight(restN: number): Finding | null {
    const { weightN } = this.wrench.compensation;
    const read = weightN.map((forceN, axis) => forceN + this.wrench.recentMean[axis]);
    const bound = Math.max(this.maxBiasN / 2, length(weightN));
    if (restN <= bound || Math.abs(length(read) - length(weightN)) > SAME_SIZE_SHARE * restN) return null;
    const isReversed = dot(read, weightN) < OPPOSITE_COSINE * length(read) * length(weightN);
    const what = "against robot.gravityMps2, the tool's weight points another way, by";
    return overBound(isReversed ? "WRONG_NORMAL" : "WRONG_FRAME", what, restN, bound, "N");
  }
}
