import { InputError } from "../errors.ts";

/** Gives each tick its time, in ms since the first. A host's times and the clock's own can be mixed. */
export class Clock {
  private ticks = 0;
  private nowMs = 0;
  private hostStartMs: number | null = null;
  /** Where the clock's own count took over: the tick's time, its number and the monotonic time. */
  private base = { nowMs: 0, ticks: 0, monotonicMs: 0 };

  constructor(
    readonly kind: "virtual" | "paced",
    readonly periodMs: number,
  ) {}

  get started(): boolean {
    return this.ticks > 0;
  }

  advance(hostMs?: number): number {
    if (hostMs !== undefined) this.follow(hostMs);
    else if (this.started) this.nowMs = this.base.nowMs + this.sinceBaseMs();
    if (hostMs !== undefined || !this.started) {
      this.base = { nowMs: this.nowMs, ticks: this.ticks, monotonicMs: performance.now() };
    }
    this.ticks++;
    return this.nowMs;
  }

  private sinceBaseMs(): number {
    const { ticks, monotonicMs } = this.base;
    return this.kind === "virtual" ? (this.ticks - ticks) * this.periodMs : performance.now() - monotonicMs;
  }

  private follow(hostMs: number): void {
    const startMs = this.hostStartMs ?? hostMs - (this.started ? this.nowMs + this.periodMs : 0);
    const nowMs = hostMs - startMs;
    if (!(Number.isFinite(nowMs) && nowMs >= this.nowMs)) {
      throw new InputError(`tick was given the time ${hostMs}. It must be finite and never go back.`);
    }
    this.hostStartMs = startMs;
    this.nowMs = nowMs;
  }
}
