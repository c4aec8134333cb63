import type { CampaignProgress } from "../index.ts";
import { tell } from "./output.ts";

const BAR_WIDTH = 24;
const LINE_EVERY_MS = 10_000;

function describeWait(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** A bar on a terminal, and otherwise a plain line now and then. */
export class ProgressDisplay {
  private startedAtMs: number | null = null;
  private shownAtMs = 0;
  private workers: number | null = null;

  readonly show = (progress: CampaignProgress): void => {
    const { done, runs, resumed, folder, workers } = progress;
    const nowMs = performance.now();
    if (this.startedAtMs === null) {
      tell(
        resumed > 0
          ? `Resuming ${folder}: ${resumed} of ${runs} runs are done.`
          : `${runs} runs, into ${folder}.`,
      );
      this.startedAtMs = this.shownAtMs = nowMs;
    }
    if (workers !== this.workers) this.tellWorkers(workers);
    const line = this.describe(progress, (nowMs - this.startedAtMs) / 1000);
    if (process.stderr.isTTY) {
      const bar = "█".repeat((BAR_WIDTH * done) / runs).padEnd(BAR_WIDTH, "░");
      process.stderr.write(`\r${`${bar} ${line}`.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    } else if (nowMs - this.shownAtMs >= LINE_EVERY_MS || done === runs) {
      this.shownAtMs = nowMs;
      tell(line);
    }
  };

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }

  private tellWorkers(workers: number | null): void {
    this.workers = workers;
    this.clear();
    tell(
      workers
        ? `Workers: ${workers}.`
        : "No worker is connected, so the runs wait. Start one with `reins worker --redis URL`.",
    );
  }

  private describe({ done, runs, resumed, failed }: CampaignProgress, elapsedS: number): string {
    const leftS = ((runs - done) * elapsedS) / (done - resumed);
    const left = done > resumed && done < runs ? `, about ${describeWait(leftS)} left` : "";
    return `${done}/${runs} runs, ${failed} failures${left}`;
  }
}
