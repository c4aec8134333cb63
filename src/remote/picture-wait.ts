import type { Cell } from "../../actors/cell/cell.ts";
import { within } from "../within.ts";
import type { Connection } from "./connection.ts";

/** In lockstep a state and its pictures come on two sockets. This holds a tick back until it has both. */
export class PictureWait {
  /** The step of each camera's newest picture. One that lets a wait run out is left to go stale, until it sends again. */
  private readonly steps: Map<string, number>;
  private readonly timeoutMs: number;
  private resume: (() => void) | null = null;

  constructor(
    { cameras, robot }: Cell,
    private readonly connection: Connection,
  ) {
    this.steps = new Map(Object.keys(cameras).map((camera) => [camera, -1]));
    this.timeoutMs = 1000 * robot.startTimeoutS;
  }

  arrived(camera: string, step = -1): void {
    this.steps.set(camera, step);
    if (this.behind().length === 0) this.resume?.();
  }

  async next(): Promise<void> {
    if (this.behind().length === 0 || this.connection.lost !== null) return;
    const all = new Promise<void>((resolve) => {
      this.resume = resolve;
    });
    await within(all, new AbortController(), this.timeoutMs).catch(() => {
      for (const camera of this.behind()) this.steps.delete(camera);
    });
  }

  private behind(): string[] {
    const due = this.connection.state?.step ?? -1;
    return [...this.steps].flatMap(([camera, step]) => (step < due ? [camera] : []));
  }
}
