import type { Finding } from "../../../machines/reasons.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import { overBound } from "../over-bound.ts";
import type { Wrench } from "../wrench.ts";

/** A force that stands still for fewer samples than this may do so by chance. */
const MIN_SAMPLES = 10;
/** The axis must have differed in this many samples in a row, to count as noisy. */
const NOISY_SAMPLES = 20;

/** Sees an axis reach its declared range, or a noisy force stand at one number under load. */
export class ClippingWatch {
  private readonly last = new Float64Array(3);
  private readonly changes = new Float64Array(3);
  private readonly repeats = new Float64Array(3);

  constructor(
    private readonly settings: ContactSettings,
    private readonly wrench: Wrench,
  ) {}

  /** Call with each new sample, as the sensor gave it. */
  judge(reading: readonly number[]): Finding | null {
    const { rangeN = Infinity, rangeNm = Infinity } = this.settings.wrench.sensor;
    for (let axis = 0; axis < 6; axis++) {
      const size = Math.abs(reading[axis]);
      const range = axis < 3 ? rangeN : rangeNm;
      if (size >= range)
        return overBound("WRENCH_SATURATED", `axis ${axis} reads`, size, range, axis < 3 ? "N" : "N·m");
      if (axis < 3 && this.isStuck(axis, reading[axis])) {
        const message = `wrench: axis ${axis} stands at ${reading[axis].toFixed(1)} N, while the others change.`;
        return { code: "WRENCH_SATURATED", subject: "wrench", value: size, message };
      }
    }
    return null;
  }

  private isStuck(axis: number, forceN: number): boolean {
    const { last, changes, repeats } = this;
    const repeated = forceN === last[axis];
    last[axis] = forceN;
    repeats[axis] = repeated ? repeats[axis] + 1 : 0;
    if (changes[axis] < NOISY_SAMPLES) changes[axis] = repeated ? 0 : changes[axis] + 1;
    const isNoisy = changes[axis] >= NOISY_SAMPLES;
    return isNoisy && repeats[axis] >= MIN_SAMPLES && !this.wrench.isFree;
  }
}
