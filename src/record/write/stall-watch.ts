import type { Ring } from "./ring.ts";

export const MAX_STALL_MS = 5000;
const PACKETS_PER_LOOK = 64;
/** A longer gap between looks may mean that the whole process was paused, the writer included. */
const MAX_GAP_MS = 1000;

/** Notices a dead writer or a hung disk without the event loop, which a control thread rarely returns to. */
export class StallWatch {
  private packets = 0;
  private tail = -1;
  private lookedAtMs = 0;
  private stalledMs = 0;

  constructor(private readonly ring: Ring) {}

  /** Counts a packet. True when none has been taken for too long. */
  isStalledAfterPacket(): boolean {
    this.packets = (this.packets + 1) % PACKETS_PER_LOOK;
    if (this.packets !== 0) return false;
    const nowMs = performance.now();
    const { tail } = this.ring;
    this.stalledMs = tail === this.tail ? this.stalledMs + Math.min(nowMs - this.lookedAtMs, MAX_GAP_MS) : 0;
    this.tail = tail;
    this.lookedAtMs = nowMs;
    return this.stalledMs > MAX_STALL_MS;
  }
}
