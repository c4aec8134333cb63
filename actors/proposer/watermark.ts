const WINDOW = 20;
/** Time to check a chunk, and for the old path not yet to be slowing for its end. */
const MARGIN_MS = 300;
/** The estimate rises at once, but falls only once the measured latency is this far below it. */
const HYSTERESIS = 0.8;

/** When to ask for the next chunk, from the latency measured lately. */
export class Watermark {
  /** The 95th percentile of recent latencies. Null before the first reply. */
  latencyMs: number | null = null;
  private readonly recentMs: number[] = [];
  private replies = 0;

  measure(latencyMs: number): void {
    this.recentMs.push(latencyMs);
    // A first inference is often slow with warming up, so it counts only until there is a second.
    if (++this.replies === 2 || this.recentMs.length > WINDOW) this.recentMs.shift();
    const p95 = this.recentMs.toSorted((a, b) => a - b)[Math.ceil(0.95 * this.recentMs.length) - 1];
    if (this.latencyMs === null || p95 > this.latencyMs || p95 < HYSTERESIS * this.latencyMs)
      this.latencyMs = p95;
  }

  /** Never under half a chunk, since a few quick replies say little about the next. */
  lowMs(chunkMs: number): number {
    return Math.max(chunkMs / 2, 1.25 * (this.latencyMs ?? 0) + MARGIN_MS);
  }

  /** How many actions will play before the next reply is in. */
  delaySteps(rateHz: number): number {
    return Math.round(((this.latencyMs ?? 0) * rateHz) / 1000);
  }

  /** How long to wait for a reply before asking again. */
  patienceMs(maxObservationAgeMs: number): number {
    if (this.latencyMs === null) return maxObservationAgeMs;
    return Math.min(maxObservationAgeMs, Math.max(2 * this.latencyMs, 500));
  }
}
