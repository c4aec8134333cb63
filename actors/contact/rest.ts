/** Whether a depth has changed by less than a speed allows, for a time. Two samples would show mostly noise. */
export class Rest {
  lasted = false;
  private depthM = Infinity;
  private sinceMs = 0;

  constructor(
    private readonly belowMps: number,
    private readonly forMs: number,
  ) {}

  update(depthM: number, nowMs: number): void {
    if (Math.abs(depthM - this.depthM) > (this.belowMps * this.forMs) / 1000) {
      this.depthM = depthM;
      this.sinceMs = nowMs;
    }
    this.lasted = nowMs - this.sinceMs >= this.forMs;
  }

  restart(): void {
    this.depthM = Infinity;
    this.lasted = false;
  }
}
