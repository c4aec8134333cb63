const MARK_EVERY_MS = 20;

/** The last moment up to which every pipe is known to have been read. It stands still while this process does. */
export class ReadMark {
  atMs = Number.NEGATIVE_INFINITY;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly nowMs: () => number) {}

  start(): void {
    this.timer ??= setInterval(() => {
      const atMs = this.nowMs();
      // Node reads its pipes between a timer and an immediate.
      setImmediate(() => {
        this.atMs = atMs;
      });
    }, MARK_EVERY_MS).unref();
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
