import type { Cell } from "../../actors/cell/cell.ts";
import { within } from "../within.ts";

/** In lockstep a state and its pictures come on two sockets. This holds a tick back until it has both. */
export class PictureWait {
  /** The cameras that are waited for. One that lets a wait run out is left to go stale, until it sends again. */
  private readonly live: Set<string>;
  private readonly seen = new Set<string>();
  private readonly timeoutMs: number;
  private resume: (() => void) | null = null;

  constructor({ cameras, robot }: Cell) {
    this.live = new Set(Object.keys(cameras));
    this.timeoutMs = 1000 * robot.startTimeoutS;
  }

  arrived(camera: string): void {
    this.live.add(camera);
    this.seen.add(camera);
    if (this.seen.size === this.live.size) this.resume?.();
  }

  async next(): Promise<void> {
    const { live, seen } = this;
    if (seen.size < live.size) {
      const all = new Promise<void>((resolve) => {
        this.resume = resolve;
      });
      await within(all, new AbortController(), this.timeoutMs).catch(() => {
        for (const camera of live) if (!seen.has(camera)) live.delete(camera);
      });
    }
    seen.clear();
  }
}
