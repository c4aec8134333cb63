import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { defer, firstValueFrom, fromEvent, ignoreElements, merge, NEVER, of, tap, timer } from "rxjs";
import { keepFailure } from "./failures.ts";
import { appendResult, inFolder, recoverResults } from "./journal.ts";
import { makeKit } from "./make-kit.ts";
import { type CampaignOptions, type CheckedOptions, checkCampaignOptions } from "./options.ts";
import { hashOf, packKit } from "./pack.ts";
import type { Kit } from "./plan.ts";
import { openPool, share } from "./pool.ts";
import { renderReport } from "./report/report.ts";
import type { Player, RunResult } from "./run-result.ts";
import { type CampaignFigures, Tally } from "./tally.ts";

/** Later failures get only their story, so that a broken cell does not fill the disk. */
const MAX_RECORDS = 50;
const PROGRESS_EVERY_MS = 1000;

export interface CampaignResult extends CampaignFigures {
  /** Of this summary's format. */
  readonly version: 1;
  /** Every run was played, and none broke a promise, threw or claimed a false success. */
  readonly passed: boolean;
  readonly complete: boolean;
  /** As planned. `overall.runs` says how many were played. */
  readonly runs: number;
  /** How many an earlier call had played. */
  readonly resumed: number;
  readonly planHash: string;
  readonly folder: string;
  /** The HTML file. */
  readonly report: string;
}

async function openPlayer(kit: Kit, { jobs, redis }: CheckedOptions): Promise<Player> {
  if (redis !== undefined) return (await import("./redis/player.ts")).openRedisPlayer(redis, packKit(kit));
  const pool = await openPool(Math.min(jobs, kit.plan.runs));
  const shared = share(packKit(kit));
  // A task waits for each thread, so that none idles while a result is written.
  return {
    width: 2 * jobs,
    workers: null,
    play: (index) => pool.play({ ...shared, index }),
    close: pool.close,
  };
}

class Campaign {
  private readonly tally = new Tally();
  private readonly isDone: Uint8Array;
  private readonly planHash: string;
  private readonly folder: string;
  private resumed = 0;
  private stopped = false;
  private keeping: Promise<void> = Promise.resolve();

  constructor(
    private readonly kit: Kit,
    private readonly options: CheckedOptions,
  ) {
    this.isDone = new Uint8Array(kit.plan.runs);
    this.planHash = hashOf(kit.plan);
    this.folder = options.out ?? join("runs", `campaign-${this.planHash.slice(0, 10)}`);
  }

  run(): Promise<CampaignResult> {
    return inFolder(this.folder, this.kit.plan, () => this.resume());
  }

  private async resume(): Promise<CampaignResult> {
    const { kit, folder, options } = this;
    for await (const result of recoverResults(folder, kit.plan)) this.count(result);
    this.resumed = this.tally.overall.runs;
    if (this.resumed < kit.plan.runs) await this.playRest(await openPlayer(kit, options));
    const result = this.result();
    await writeFile(result.report, renderReport(result, kit.plan));
    return result;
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
    if (result.problems.length > 0)
      await keepFailure(this.kit, this.folder, result, this.tally.overall.failures < MAX_RECORDS);
    appendResult(this.folder, result);
    this.count(result);
    this.tell(player);
  }

  private count(result: RunResult): void {
    if (!this.isDone[result.index]) this.tally.add(result);
    this.isDone[result.index] = 1;
  }

  private tell({ workers }: Player): void {
    const { runs: done, failures: failed } = this.tally.overall;
    const { resumed, folder } = this;
    this.options.onProgress?.({ done, runs: this.kit.plan.runs, resumed, failed, folder, workers });
  }

  private result(): CampaignResult {
    const { resumed, planHash, folder, tally } = this;
    const { runs } = this.kit.plan;
    const complete = tally.overall.runs === runs;
    const passed = complete && tally.overall.failures === 0;
    const report = join(folder, "report.html");
    return { version: 1, passed, complete, runs, resumed, planHash, folder, report, ...tally.summary() };
  }
}

/**
 * Plays many simulated runs over seeds, faults and parameters, and audits each.
 * @throws InputError if an option or a cell is wrong, the folder is in use or has another plan, or Redis is out of reach.
 */
export async function runCampaign(given: CampaignOptions = {}): Promise<CampaignResult> {
  const options = checkCampaignOptions(given);
  return new Campaign(await makeKit(options), options).run();
}
