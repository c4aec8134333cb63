/** A station's own time. The virtual clock moves only as periods are played. */
export class StationClock {
  private readonly startMs = performance.now();
  private periods = 0;

  constructor(
    readonly periodMs: number,
    readonly isVirtual = false,
  ) {}

  nowMs(): number {
    return this.isVirtual ? this.periods * this.periodMs : performance.now() - this.startMs;
  }

  endPeriod(): void {
    this.periods++;
  }
}
