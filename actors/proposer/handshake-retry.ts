const FIRST_RETRY_MS = 50;
/** Short enough that motion is back within a second of the server. */
const LONGEST_RETRY_MS = 400;

/** When to greet a lost policy again. */
export class HandshakeRetry {
  private dueAtMs = 0;
  private waitMs = FIRST_RETRY_MS;

  /** True at most once for each wait, and each wait is longer than the last. */
  takeTurn(nowMs: number): boolean {
    if (nowMs < this.dueAtMs) return false;
    this.dueAtMs = nowMs + this.waitMs;
    this.waitMs = Math.min(2 * this.waitMs, LONGEST_RETRY_MS);
    return true;
  }

  succeeded(): void {
    this.waitMs = FIRST_RETRY_MS;
  }
}
