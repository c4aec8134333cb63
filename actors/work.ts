/**
 * A long job, cut into slices. Each `yield` reports the work done since the last one, counted from
 * operations and never from a clock, so a replay finishes the job on the same tick.
 * One unit is about a microsecond on a desktop core. Yield at least every 50 units.
 */
export type Work<Result> = Generator<number, Result, void>;

/** Runs a job to its end, for callers that are not on the control thread's clock. */
export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** At most one job, advanced by a budget each tick. Starting another abandons the first. */
export class Job {
  private work: Work<void> | null = null;

  get busy(): boolean {
    return this.work !== null;
  }

  start(work: Work<void>): void {
    this.work = work;
  }

  cancel(): void {
    this.work = null;
  }

  advance(budget: number): void {
    let left = budget;
    while (this.work && left > 0) {
      const work = this.work;
      const step = work.next();
      if (!step.done) left -= Math.max(1, step.value);
      else if (this.work === work) this.work = null;
    }
  }
}
