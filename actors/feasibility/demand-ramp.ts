import type { ReasonCode } from "../../machines/reasons.ts";
import { type DemandPart, gapIn } from "../contract/demand.ts";
import { NO_DEMAND } from "../motion/demands.ts";
import { copyOf } from "../numbers.ts";

const ROUNDING = 1e-9;

/** Leads the demand to what the live action asks, or with none to nothing, at bounded rates. */
export class DemandRamp {
  /** The limit that held the last step short of what an action asked. */
  binding: ReasonCode | null = null;
  private readonly value = Float64Array.from(NO_DEMAND);
  private parts: readonly DemandPart[] = [];

  constructor(private readonly periodS: number) {}

  /** Nothing is carried from one lease to the next. */
  restart(parts: readonly DemandPart[]): void {
    this.parts = parts;
    this.value.set(NO_DEMAND);
  }

  /** This tick's demand. Null once nothing is asked and nothing is left of it. */
  step(asked: Float64Array | null): readonly number[] | null {
    let isLeft = asked !== null;
    this.binding = null;
    for (let index = 0; index < this.parts.length; index++) {
      const part = this.parts[index];
      const ratePerS = asked ? part.ratePerS : part.releasePerS;
      if (this.reaches(part, asked ?? NO_DEMAND, ratePerS * this.periodS)) continue;
      isLeft = true;
      if (asked) this.binding ??= part.isWrench ? "WRENCH_RATE" : "STIFFNESS_RATE";
    }
    return isLeft ? copyOf(this.value) : null;
  }

  private reaches(part: DemandPart, target: ArrayLike<number>, mostStep: number): boolean {
    const { value } = this;
    const share = mostStep / gapIn(part, target, 0, value, 0);
    const arrives = share >= 1 - ROUNDING;
    for (let axis = part.first; axis < part.first + part.count; axis++)
      value[axis] = arrives ? target[axis] : value[axis] + share * (target[axis] - value[axis]);
    return arrives;
  }
}
