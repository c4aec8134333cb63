import { setImmediate as nextTurn } from "node:timers/promises";
import { Refused } from "./refused.ts";

/** Does one job at a time, and lets only so many wait. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();
  private jobs = 0;

  constructor(
    private readonly maxJobs: number,
    private readonly busyMessage: string,
  ) {}

  /** @throws Refused, at once, if the line is full. */
  take<Result>(job: () => Promise<Result>): Promise<Result> {
    if (this.jobs >= this.maxJobs) throw new Refused(503, this.busyMessage);
    this.jobs++;
    const result = this.last.then(job).finally(() => this.jobs--);
    // Sockets get a turn between jobs, so that a job can know that its client has left.
    this.last = Promise.allSettled([result]).then(() => nextTurn());
    return result;
  }
}
