import { InputError } from "../errors.ts";

/** How far a host's loop may run ahead: in a burst, and for good. */
const EARLY_TICKS = 3;
const CLOCK_DRIFT = 0.01;

/** Gives each tick its time, in ms since the first. A host's times and the clock's own can be mixed. */
export class Clock {
  private ticks = 0;
  private nowMs = 0;
  private nextDueMs = -Infinity;
  private lastHostMs = -Infinity;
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

  /** Each tick moves the arm by one period, so ticks that keep coming early would break its limits in real time. */
  isEarly(hostMs = performance.now()): boolean {
    if (this.kind === "virtual" || !Number.isFinite(hostMs)) return false;
    const aheadMs = this.nextDueMs - hostMs;
    if (aheadMs > EARLY_TICKS * this.periodMs && hostMs >= this.lastHostMs) return true;
    this.nextDueMs = Math.max(this.nextDueMs, hostMs) + (1 - CLOCK_DRIFT) * this.periodMs;
    this.lastHostMs = hostMs;
    return false;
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
