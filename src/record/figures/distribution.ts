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
/** The histogram is native and large, so a call to it costs far more alone than in a batch. */
const BATCH_VALUES = 256;

/** Percentiles to three figures and the exact maximum, in fixed memory. Values below zero count as zero. */
export class Distribution {
  count = 0;
  private histogram: RecordableHistogram | null = null;
  private max = 0;
  private readonly batch: number[] = [];
  private batched = 0;

  constructor(private readonly stepsPerUnit = MILLISECOND_STEPS) {}

  add(value: number): void {
    if (value > this.max) this.max = value;
    // The histogram starts at one.
    this.record(value > 0 ? Math.min(value * this.stepsPerUnit + 1.5, MAX_STEPS) | 0 : 1);
  }

  /** Null with no values. */
  spread(): Spread | null {
    const { count, max } = this;
    if (count === 0) return null;
    const histogram = this.flush();
    const at = (percent: number): number =>
      Math.min((histogram.percentile(percent) - 1) / this.stepsPerUnit, max);
    return { count, p50: at(50), p95: at(95), max };
  }

  private record(steps: number): void {
    this.count++;
    this.batch[this.batched++] = steps;
    if (this.batched === BATCH_VALUES) this.flush();
  }

  private flush(): RecordableHistogram {
    this.histogram ??= createHistogram({ highest: MAX_STEPS, figures: 3 });
    while (this.batched > 0) this.histogram.record(this.batch[--this.batched]);
    return this.histogram;
  }
}
