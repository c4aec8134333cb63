const WINDOW_MS = 40;

/** Whether measured values have stayed within a tolerance for a moment. Needs no velocity, so noise is harmless. */
export class Stillness {
  private anchor: readonly number[] | null = null;
  private sinceMs = 0;

  constructor(
    private readonly tolerance: number,
    private readonly indices: readonly number[],
  ) {}

  update(values: readonly number[], nowMs: number): boolean {
    if (this.hasLeft(values)) {
      this.anchor = values;
      this.sinceMs = nowMs;
    }
    return nowMs - this.sinceMs >= WINDOW_MS;
  }

  private hasLeft(values: readonly number[]): boolean {
    const { anchor, indices, tolerance } = this;
    if (!anchor) return true;
    for (let at = 0; at < indices.length; at++) {
      if (Math.abs(values[indices[at]] - anchor[indices[at]]) > tolerance) return true;
    }
    return false;
  }
}
