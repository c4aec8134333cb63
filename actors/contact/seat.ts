import type { Finding } from "../../machines/reasons.ts";
import type { Insertion } from "../cell/contact.ts";

/** Judges from the measured depth whether a part that has stopped is seated or jammed. */
export class Seat {
  private depthM = 0;
  private restDepthM = Infinity;
  private restingSinceMs = 0;
  private restedMs = 0;

  constructor(private readonly insertion: Insertion) {}

  update(depthM: number, nowMs: number): void {
    // A distance over a window, since the difference of two samples is mostly noise.
    const { stillBelowMps, seatedAfterMs } = this.insertion;
    if (Math.abs(depthM - this.restDepthM) > (stillBelowMps * seatedAfterMs) / 1000) {
      this.restDepthM = depthM;
      this.restingSinceMs = nowMs;
    }
    this.depthM = depthM;
    this.restedMs = nowMs - this.restingSinceMs;
  }

  isSeated(pushN: number, gripped: boolean): boolean {
    const { seatedAfterMs, seatedAboveN } = this.insertion;
    return this.atDepth && this.restedMs >= seatedAfterMs && pushN >= seatedAboveN && gripped;
  }

  jam(pushN: number, gripped: boolean): Finding | null {
    const { depthM, toleranceM, jammedAfterMs } = this.insertion;
    if (this.restedMs < jammedAfterMs) return null;
    const mm = (lengthM: number): string => (1000 * lengthM).toFixed(1);
    const stopped = `stopped at a depth of ${mm(this.depthM)} mm against ${pushN.toFixed(1)} N`;
    const seat = `the seat is at ${mm(depthM)} ± ${mm(toleranceM)} mm`;
    const message = `part: ${stopped}${gripped ? "" : " and is not gripped"}, ${seat}.`;
    return { code: "CONTACT_JAM", subject: "part", value: this.depthM, bound: depthM, message };
  }

  private get atDepth(): boolean {
    return Math.abs(this.depthM - this.insertion.depthM) <= this.insertion.toleranceM;
  }
}
