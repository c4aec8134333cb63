/** Keeps a new sample after the last one, however the link jitters. */
const LEAST_STEP_MS = 0.001;

/** Turns a sensor's ages into times. A sample that is served again keeps its time, as the core expects. */
export class Stamps {
  private values: readonly number[] = [];
  private ageMs = Infinity;
  private atMs = -Infinity;

  constructor(private readonly periodMs: number) {}

  of(values: readonly number[], ageMs: number, sentAtMs: number): number {
    const hasAged = ageMs - this.ageMs >= this.periodMs / 2;
    const isRepeat = hasAged && values.every((value, at) => value === this.values[at]);
    if (!isRepeat) this.atMs = Math.max(sentAtMs - Math.max(0, ageMs), this.atMs + LEAST_STEP_MS);
    this.values = values;
    this.ageMs = ageMs;
    return this.atMs;
  }
}
