import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ProcessListeners } from "./types.ts";

const MAX_LINE_BYTES = 65_536;
const WINDOW_MS = 100;
const LINES_PER_WINDOW = 20;
const BYTES_PER_WINDOW = 4 * MAX_LINE_BYTES;
const TOO_FAST = `Evidence came faster than ${LINES_PER_WINDOW} lines in ${WINDOW_MS} ms, so only the newest counted. Report less often.`;
const TOO_LONG = `A line of evidence is longer than ${MAX_LINE_BYTES} bytes. Report hashes, not contents.`;
const NOT_AN_OBJECT = "A line of evidence is not a JSON object. Write one object on each line.";

/** Reads JSON lines at a bounded cost, whatever the other end writes. */
export class EvidencePipe {
  /** The unfinished line, one character for each byte, cut just past the limit. */
  private partial = "";
  /** The newest line past the rate limit. It may withdraw readiness, so it is put off and never dropped. */
  private newest: string | null = null;
  private lines = 0;
  private bytes = 0;
  private isClosing = false;
  private window: NodeJS.Timeout | null = null;

  constructor(
    private readonly pipe: Readable,
    private readonly listeners: ProcessListeners,
  ) {
    pipe.setEncoding("latin1").on("data", (chunk: string) => this.read(chunk));
    pipe.on("error", () => {});
  }

  /** Evidence belongs to one process: what its descendants write after its exit is not heard. */
  async close(): Promise<void> {
    this.isClosing = true;
    this.pipe.resume();
    // Two turns have one poll between them, which reads what the process wrote last.
    await nextTurn();
    await nextTurn();
    this.pipe.destroy();
    this.endWindow();
    if (this.partial.trim()) this.deliver(this.partial);
  }

  private read(chunk: string): void {
    this.window ??= setTimeout(() => this.endWindow(), WINDOW_MS).unref();
    this.bytes += chunk.length;
    if (this.bytes > BYTES_PER_WINDOW && !this.isClosing) this.pipe.pause();
    const lines = (this.partial + chunk).split("\n");
    this.partial = (lines.pop() ?? "").slice(0, MAX_LINE_BYTES + 1);
    for (const line of lines) {
      if (!line.trim()) continue;
      if (++this.lines > LINES_PER_WINDOW) this.newest = line;
      else this.deliver(line);
    }
  }

  private endWindow(): void {
    const { newest, lines } = this;
    clearTimeout(this.window ?? undefined);
    this.window = this.newest = null;
    this.lines = this.bytes = 0;
    if (lines > LINES_PER_WINDOW + 1) this.listeners.onBadEvidence?.(TOO_FAST);
    if (newest !== null) this.deliver(newest);
    this.pipe.resume();
  }

  private deliver(line: string): void {
    const evidence = line.length > MAX_LINE_BYTES ? TOO_LONG : parse(line);
    if (typeof evidence === "string") this.listeners.onBadEvidence?.(evidence);
    else this.listeners.onEvidence?.(evidence);
  }
}

function parse(line: string): Record<string, unknown> | string {
  try {
    const value = JSON.parse(Buffer.from(line, "latin1").toString());
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : NOT_AN_OBJECT;
  } catch {
    return NOT_AN_OBJECT;
  }
}
