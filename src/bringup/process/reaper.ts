import { type ChildProcess, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Member } from "./census.ts";

const SCRIPT = createRequire(import.meta.url).resolve("#built/src/bringup/process/reaper-main");

/** What the reaper is to end if the supervisor dies. A later charge for a family replaces the earlier. */
export interface Charge {
  readonly family: string;
  readonly members: readonly Member[];
  readonly graceMs?: number;
  readonly delayMs?: number;
}

/**
 * The supervisor's end of the reaper. The reaper has the mark before any node starts, and a forked child holds
 * the reaper's pipe open until it runs its program with that mark, so no child is ever unknown to it.
 */
export class Reaper {
  private readonly charges = new Map<string, Charge>();
  private child: ChildProcess | null = null;

  constructor(private readonly markVariable: string) {}

  charge(charge: Charge): void {
    this.charges.set(charge.family, charge);
    if (this.child) this.tell(charge);
    else this.start();
  }

  release(family: string): void {
    this.charges.delete(family);
    this.tell({ family, members: [] });
  }

  /** For when every family has been ended. */
  async close(): Promise<void> {
    const { child } = this;
    this.child = null;
    if (!child?.pid) return;
    child.ref();
    await new Promise((resolve) => child.once("exit", resolve).kill("SIGKILL"));
  }

  private tell(charge: Charge): void {
    this.child?.stdin?.write(`${JSON.stringify(charge)}\n`);
  }

  private start(): void {
    const child = spawn(process.execPath, [SCRIPT, this.markVariable], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      // The user's NODE_OPTIONS could slow it or break it.
      env: { ...process.env, NODE_OPTIONS: "" },
    });
    const replace = (wasKilled: boolean): void => {
      if (this.child !== child) return;
      this.child = null;
      // One that failed by itself would only fail again, so that waits for the next charge.
      if (wasKilled) this.start();
    };
    child.on("error", () => replace(false)).on("exit", (_, signal) => replace(signal !== null));
    child.stdin?.on("error", () => {});
    child.unref();
    this.child = child;
    for (const charge of this.charges.values()) this.tell(charge);
  }
}
