import type { Finding } from "../../machines/reasons.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { brief } from "../numbers.ts";
import type { StepPacket } from "../packets.ts";
import { Watermark } from "./watermark.ts";

/** Beyond twice the latency, what a chunk must last for the motion to be unbroken. */
export const SEAM_MS = 130;

/** When to ask the policy, and how long it has kept the queue waiting. */
export class Asking {
  readonly watermark = new Watermark();
  /** How long the last chunk lasts. */
  chunkMs = 0;
  /** Why a chunk was refused since the last one was admitted, if one was. */
  refusal: Finding["code"] | null = null;
  private askedAtMs = -Infinity;
  private unansweredSinceMs = Infinity;

  asked(nowMs: number): void {
    this.askedAtMs = nowMs;
    this.unansweredSinceMs = Math.min(this.unansweredSinceMs, nowMs);
  }

  answered(latencyMs: number): void {
    this.unansweredSinceMs = Infinity;
    this.watermark.measure(latencyMs);
  }

  /** Waits for no reply any more. */
  forget(): void {
    this.refusal = null;
    this.askedAtMs = -Infinity;
    this.unansweredSinceMs = Infinity;
  }

  queueIsLow(nowMs: number, { actions, chunks }: Card, step: StepPacket, isStill: boolean): boolean {
    if (nowMs - this.askedAtMs < 1000 / actions.rateHz) return false;
    if (!step.playing) return !chunks.synchronous || isStill;
    return !chunks.synchronous && step.queueMs <= this.watermark.lowMs(this.chunkMs);
  }

  isOverdue(nowMs: number, { chunks }: Card): boolean {
    return nowMs - this.askedAtMs > this.watermark.patienceMs(chunks.maxObservationAgeMs);
  }

  findSilence(nowMs: number, bound: number): Finding | null {
    const value = nowMs - this.unansweredSinceMs;
    if (value <= bound) return null;
    const message = `The policy has not replied for ${brief(value)} ms, the limit is ${bound} ms.`;
    return { code: "POLICY_TIMEOUT", value, bound, message };
  }

  explainDryQueue(nowMs: number): Finding {
    if (this.refusal)
      return {
        code: "QUEUE_DRY",
        message: `The queue ran dry after a chunk was refused for ${this.refusal}.`,
      };
    const latencyMs = Math.max(this.watermark.latencyMs ?? 0, nowMs - this.unansweredSinceMs);
    const bound = 2 * latencyMs + SEAM_MS;
    const message = `The queue ran dry. A chunk lasts ${brief(this.chunkMs)} ms, and at a latency of ${brief(latencyMs)} ms unbroken motion needs ${brief(bound)} ms.`;
    return { code: "QUEUE_DRY", value: this.chunkMs, bound, message };
  }
}
