import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import type { Order, Progress } from "./child.ts";
import type { Course, Tally } from "./play.ts";

const HEAP_MB = 512;
const HANG_MS = 30_000;

/** Plays readers in a process of its own, so that a hang or a crash is one more fault. */
export class Fuzzer {
  private child: ChildProcess | null = null;

  async run(name: string, course: Course): Promise<Tally> {
    const { index, tally } = await this.follow({ name, ...course });
    if (index === null) return tally;
    this.close();
    if (index < 0) return { ...tally, faults: ["its samples could not be made"] };
    const rest = await this.run(name, { ...course, from: index + 1 });
    return {
      read: tally.read + rest.read,
      refused: tally.refused + rest.refused,
      faults: [...tally.faults, `case ${index}: it hung or crashed`, ...rest.faults],
    };
  }

  close(): void {
    this.child?.kill("SIGKILL");
    this.child = null;
  }

  /** The last that was heard of the order. */
  private follow(order: Order): Promise<Progress> {
    this.child ??= fork(join(import.meta.dirname, "child.js"), {
      execArgv: [`--max-old-space-size=${HEAP_MB}`],
    });
    const { child } = this;
    let last: Progress = { index: -1, tally: { read: 0, refused: 0, faults: [] } };
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(watchdog);
        child.removeAllListeners("message").off("exit", end);
        resolve(last);
      };
      const watchdog = setTimeout(end, HANG_MS);
      child.on("exit", end).on("message", (progress: Progress) => {
        last = progress;
        watchdog.refresh();
        if (progress.index === null) end();
      });
      child.send(order);
    });
  }
}
