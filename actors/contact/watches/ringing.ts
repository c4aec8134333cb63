import type { Finding } from "../../../machines/reasons.ts";
import { overBound } from "../over-bound.ts";

const SWINGS = 8;
/** A slower swing is a task's own. */
const MAX_SWING_MS = 200;

/** Counts quick, large swings of one force. */
export class RingingWatch {
  private direction = 1;
  private extremeN = 0;
  private turnedAtMs = -Infinity;
  private swings = 0;

  constructor(private readonly maxSwingN: number) {}

  judge(forceN: number, nowMs: number): Finding | null {
    const backN = this.direction * (this.extremeN - forceN);
    if (backN < 0) this.extremeN = forceN;
    if (backN <= this.maxSwingN) return null;
    this.swings = nowMs - this.turnedAtMs > MAX_SWING_MS ? 1 : this.swings + 1;
    this.turnedAtMs = nowMs;
    this.direction = -this.direction;
    this.extremeN = forceN;
    if (this.swings < SWINGS) return null;
    return overBound(
      "OSCILLATION",
      `the force swung ${SWINGS} times in a row by over`,
      backN,
      this.maxSwingN,
      "N",
    );
  }
}
