/** However slow the sensor, fewer samples than this show nothing. */
const MIN_SAMPLES = 3;

/** An unbroken run of samples that agree. */
export class Streak {
  private samples = 0;
  private sinceMs = 0;

  constructor(private readonly neededMs: number) {}

  /** Adds a sample, and says whether the run is now long enough. */
  add(agrees: boolean, atMs: number): boolean {
    if (this.samples === 0) this.sinceMs = atMs;
    this.samples = agrees ? this.samples + 1 : 0;
    return this.samples >= MIN_SAMPLES && atMs - this.sinceMs >= this.neededMs;
  }

  reset(): void {
    this.samples = 0;
  }
}
