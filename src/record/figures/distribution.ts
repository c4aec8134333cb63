import { createHistogram, type RecordableHistogram } from "node:perf_hooks";

export interface Spread {
  readonly count: number;
  readonly p50: number;
  readonly p95: number;
  readonly max: number;
}

/** Steps of the histogram in one unit. */
const MILLISECOND_STEPS = 1e3;
export const DISTANCE_STEPS = 1e6;
/** Larger values count as this, which keeps each a small integer. */
const MAX_STEPS = 2 ** 30;

/** Percentiles to three figures and the exact maximum, in fixed memory. Values below zero count as zero. */
export class Distribution {
  count = 0;
  private histogram: RecordableHistogram | null = null;
  private max = 0;

  constructor(private readonly stepsPerUnit = MILLISECOND_STEPS) {}

  add(value: number): void {
    if (value > this.max) this.max = value;
    // The histogram starts at one.
    this.record(value > 0 ? Math.min(value * this.stepsPerUnit + 1.5, MAX_STEPS) | 0 : 1);
  }

  /** Null with no values. */
  spread(): Spread | null {
    const { histogram, count, max } = this;
    if (histogram === null) return null;
    const at = (percent: number): number =>
      Math.min((histogram.percentile(percent) - 1) / this.stepsPerUnit, max);
    return { count, p50: at(50), p95: at(95), max };
  }

  private record(steps: number): void {
    this.count++;
    this.histogram ??= createHistogram({ highest: MAX_STEPS, figures: 3 });
    this.histogram.record(steps);
  }
}
