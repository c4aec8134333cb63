import { createHistogram } from "node:perf_hooks";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

/** A timer can be this late. The rest of a longer wait is made by blocking. */
const TIMER_SLACK_MS = 2;
/** Blocking overshoots by about this much, so it ends that early and the rest is spun. */
const SPIN_MS = 0.1;

/** Wakes once a period. After a late wake it takes up from there: no burst to catch up. */
export class Pacer {
  /** How late the last wake was. */
  latenessMs = 0;
  private readonly cell = new Int32Array(new SharedArrayBuffer(4));
  private dueMs = performance.now();

  constructor(private readonly periodMs: number) {}

  /** Gives the event loop a turn, so that a driver's sockets work, then waits. */
  async next(): Promise<void> {
    const spareMs = this.dueMs - performance.now() - TIMER_SLACK_MS;
    await (spareMs > 1 ? sleep(spareMs) : nextTurn());
    Atomics.wait(this.cell, 0, 0, Math.max(0, this.dueMs - SPIN_MS - performance.now()));
    let nowMs = performance.now();
    while (nowMs < this.dueMs) nowMs = performance.now();
    this.latenessMs = nowMs - this.dueMs;
    this.dueMs = Math.max(this.dueMs, nowMs - this.periodMs / 2) + this.periodMs;
  }
}

/** How far a watched run may be ahead of wall time, or owe to it. No eye sees less. */
const WATCH_SLACK_MS = 20;

/** Keeps a virtual clock near wall time. It only sleeps, since no tick has a deadline. */
export class WallTime {
  private dueMs = performance.now();

  constructor(private readonly periodMs: number) {}

  async next(): Promise<void> {
    const nowMs = performance.now();
    this.dueMs = Math.max(this.dueMs, nowMs - WATCH_SLACK_MS) + this.periodMs;
    if (this.dueMs - nowMs > WATCH_SLACK_MS) await sleep(this.dueMs - nowMs);
  }
}

export class Lateness {
  private readonly microseconds = createHistogram({ highest: 60e6, figures: 2 });

  record(latenessMs: number): void {
    this.microseconds.record(Math.max(1, Math.round(1000 * latenessMs)));
  }

  summary(): { p50: number; p99: number; max: number } | null {
    const at = (percent: number): number => this.microseconds.percentile(percent) / 1000;
    return this.microseconds.count === 0 ? null : { p50: at(50), p99: at(99), max: at(100) };
  }
}
