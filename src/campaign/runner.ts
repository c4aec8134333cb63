import { join } from "node:path";
import { defer, firstValueFrom, fromEvent, ignoreElements, merge, NEVER, of, tap, timer } from "rxjs";
import { appendResult, inFolder, recoverResults } from "./journal.ts";
import { keepRun, keptFolderOf, storyFileOf } from "./keep.ts";
import type { RunnerOptions } from "./options.ts";
import { hashOf, packKit } from "./pack.ts";
import type { Kit } from "./plan.ts";
import { openPool, share } from "./pool.ts";
import type { Player, RunResult } from "./run-result.ts";

/** Later failures get only their story, so that a broken cell does not fill the disk. */
const MAX_RECORDS = 50;
const PROGRESS_EVERY_MS = 1000;

/** Plays a plan's runs on threads or on Redis, into a journal that a later call resumes. */
export class Runner {
  readonly planHash: string;
  readonly folder: string;
  /** How many runs an earlier call had played. */
  resumed = 0;
  private readonly isDone: Uint8Array;
  private done = 0;
  private failed = 0;
  private stopped = false;
  private keeping: Promise<void> = Promise.resolve();

  /** `name` starts the default folder's name. `onResult` hears of each run once, in no set order. */
  constructor(
    name: string,
    private readonly kit: Kit,
    private readonly options: RunnerOptions,
    private readonly onResult: (result: RunResult) => void,
  ) {
    this.isDone = new Uint8Array(kit.plan.runs);
    this.planHash = hashOf(kit.plan);
    this.folder = options.out ?? join("runs", `${name}-${this.planHash.slice(0, 10)}`);
  }

  /** `conclude` is called after the last run or an abort, with the folder still locked. */
  run<Result>(conclude: () => Promise<Result>): Promise<Result> {
    const { plan } = this.kit;
    return inFolder(this.folder, plan, async () => {
      for await (const result of recoverResults(this.folder, plan)) this.count(result);
      this.resumed = this.done;
      if (this.done < plan.runs) await this.playRest(await this.openPlayer());
      return conclude();
    });
  }

  private async openPlayer(): Promise<Player> {
    const { kit } = this;
    const { jobs, redis } = this.options;
    if (redis !== undefined) return (await import("./redis/player.ts")).openRedisPlayer(redis, packKit(kit));
    const pool = await openPool(Math.min(jobs, kit.plan.runs - this.done));
    const shared = share(packKit(kit));
    // A task waits for each thread, so that none idles while a result is written.
    return {
      width: 2 * jobs,
      workers: null,
      play: (index) => pool.play({ ...shared, index, record: this.recordOf(index) }),
      close: pool.close,
    };
  }

  private recordOf(index: number): string | undefined {
    const planned = this.kit.plan.cases?.[index];
    return planned?.recorded ? join(this.folder, keptFolderOf(planned)) : undefined;
  }

  private async playRest(player: Player): Promise<void> {
    const { signal } = this.options;
    const waiting = this.waiting();
    const lanes$ = defer(() =>
      Promise.all(Array.from({ length: player.width }, () => this.lane(player, waiting))),
    );
    const aborted$ = signal?.aborted ? of(0) : signal ? fromEvent(signal, "abort") : NEVER;
    const told$ = timer(0, PROGRESS_EVERY_MS).pipe(
      tap(() => this.tell(player)),
      ignoreElements(),
    );
    try {
      await firstValueFrom(merge(aborted$, lanes$, told$));
    } finally {
      this.stopped = true;
      await player.close();
      await this.keeping;
    }
  }

  private async lane(player: Player, waiting: Iterable<number>): Promise<void> {
    for (const index of waiting) {
      const result = await player.play(index);
      if (this.stopped) return;
      this.keeping = this.keeping.then(() => this.keep(result, player));
      await this.keeping;
    }
  }

  private *waiting(): Generator<number> {
    for (const [index, done] of this.isDone.entries()) if (!done) yield index;
  }

  /** The line comes last: a run that is in the file has all that belongs to it. */
  private async keep(result: RunResult, player: Player): Promise<void> {
    const { kit, folder } = this;
    const record = this.recordOf(result.index);
    // A local thread has written the record itself. A worker's run is played again here.
    if (record) await keepRun(kit, join(record, "story.yaml"), result, player.workers !== null);
    if (result.problems.length > 0)
      await keepRun(kit, join(folder, storyFileOf(result.index)), result, this.failed < MAX_RECORDS);
    appendResult(folder, result);
    this.count(result);
    this.tell(player);
  }

  private count(result: RunResult): void {
    if (this.isDone[result.index]) return;
    this.isDone[result.index] = 1;
    this.done++;
    this.failed += Number(result.problems.length > 0);
    this.onResult(result);
  }

  private tell({ workers }: Player): void {
    const { done, failed, resumed, folder } = this;
    this.options.onProgress?.({ done, runs: this.kit.plan.runs, resumed, failed, folder, workers });
  }
}
