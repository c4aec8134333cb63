import { refuseForeign } from "../../record/read/foreign.ts";
import { locateRecord } from "../../record/reader.ts";
import type { Summary } from "../../runtime/summary.ts";
import type { Moment, RunInfo, RunStatus, Stretch, StretchQuery } from "../protocol.ts";
import type { FirstPermit } from "./bringup.ts";
import { Causes } from "./causes.ts";
import { checkStretch, checkTime } from "./check-query.ts";
import { ChunkStore } from "./chunk-store.ts";
import { Digest } from "./digest.ts";
import { Moments } from "./moment.ts";
import { infoOf } from "./run-info.ts";
import type { RunView, RunViewOptions } from "./run-view.ts";
import { stretchOf } from "./stretch.ts";

/** A writer adds a chunk at least every 250 ms. */
const SILENT_AFTER_MS = 3000;

/** One runtime's record. */
export class RecordView implements RunView {
  readonly info: RunInfo;
  private readonly digest: Digest;
  private readonly causes: Causes;
  private readonly moments: Moments;
  private isClosed = false;

  static async open(path: string, options: RunViewOptions): Promise<RecordView> {
    const { file, start } = await locateRecord(path);
    let store: ChunkStore | undefined;
    try {
      store = new ChunkStore(file, start);
      return new RecordView(file, store, options);
    } catch (error) {
      store?.close();
      return refuseForeign(file, error);
    }
  }

  private constructor(
    private readonly file: string,
    private readonly store: ChunkStore,
    private readonly options: RunViewOptions,
  ) {
    this.info = infoOf(store.header, store.skill, options.story ?? null);
    this.digest = new Digest(store);
    this.causes = new Causes(store, this.digest);
    this.moments = new Moments(store, this.digest.recall, this.info.charts);
  }

  get firstPermit(): FirstPermit | null {
    return this.digest.firstPermit;
  }

  /** Since the file last changed. */
  get silentMs(): number {
    return Math.abs(Date.now() - this.store.table.modifiedAtMs);
  }

  status(): Promise<RunStatus> {
    return this.answer(() => this.statusNow());
  }

  private async statusNow(): Promise<RunStatus> {
    const { store, digest, causes, silentMs } = this;
    const { table } = store;
    const isWritten = this.options.isLive?.(silentMs) ?? silentMs < SILENT_AFTER_MS;
    const summary = (table.seal?.summary ?? null) as Summary | null;
    return {
      state: summary ? "sealed" : isWritten ? "live" : "cut",
      endMs: table.endMs,
      readShare: digest.share,
      outcome: summary?.outcome ?? null,
      problem: store.damage ?? table.seal?.problem ?? (isWritten ? null : table.endProblem),
      recovered: causes.recovered(),
      steps: [...digest.steps],
      bringup: null,
      cause: await causes.standing(summary),
    };
  }

  async stretch(query: StretchQuery): Promise<Stretch> {
    checkStretch(query, this.info.joints.length);
    return this.answer(() => stretchOf(this.store, this.digest, query));
  }

  async moment(t: number): Promise<Moment> {
    checkTime("t", t);
    return this.answer(() => this.moments.at(t));
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.digest.stop();
    this.store.close();
  }

  private async answer<Reply>(ask: () => Reply | Promise<Reply>): Promise<Reply> {
    if (this.isClosed) throw new Error("The run's view is closed.");
    try {
      this.digest.catchUp();
      return await ask();
    } catch (error) {
      return refuseForeign(this.file, error);
    }
  }
}
