import type { Input } from "../../actors/inputs.ts";

const MAX_WAITING = 1024;
const MUST_ARRIVE: readonly Input["type"][] = ["end", "watchdog", "permit", "executor", "executor.stopped"];
const NOTHING: readonly Input[] = [];

/** Inputs on their way to a tick. */
export class Inbox {
  private waiting: { readonly input: Input; readonly dueMs: number; readonly putAtMs: number }[] = [];
  private nextDueMs = Infinity;
  private overflowed = false;

  /** In lockstep no time passes while a frame waits. */
  constructor(private readonly framesAge = true) {}

  put(input: Input, dueMs = 0): void {
    // Cameras stream before the first tick too, and only the newest frame matters.
    if (input.type === "frame") {
      this.waiting = this.waiting.filter(
        ({ input: old }) => old.type !== "frame" || old.camera !== input.camera,
      );
    }
    const mustArrive = MUST_ARRIVE.includes(input.type);
    if (this.waiting.length >= MAX_WAITING && !mustArrive) {
      if (this.overflowed) return;
      this.overflowed = true;
      this.put({
        type: "watchdog",
        code: "INPUT_OVERFLOW",
        message: `Over ${MAX_WAITING} inputs were waiting.`,
      });
      return;
    }
    this.waiting.push({ input, dueMs, putAtMs: performance.now() });
    this.nextDueMs = Math.min(this.nextDueMs, dueMs);
  }

  take(nowMs: number): readonly Input[] {
    return nowMs < this.nextDueMs ? NOTHING : this.takeDue(nowMs);
  }

  private takeDue(nowMs: number): readonly Input[] {
    const due = this.waiting.filter(({ dueMs }) => dueMs <= nowMs);
    this.waiting = this.waiting.filter(({ dueMs }) => dueMs > nowMs);
    this.nextDueMs = Math.min(...this.waiting.map(({ dueMs }) => dueMs));
    this.overflowed = false;
    return due.map(({ input, putAtMs }) => {
      if (input.type === "frame")
        return { ...input, ageMs: this.framesAge ? input.ageMs + performance.now() - putAtMs : 0 };
      return input.type === "chunk"
        ? { ...input, envelope: { ...input.envelope, receivedAt: nowMs } }
        : input;
    });
  }
}
