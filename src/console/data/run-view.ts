import { readBringup } from "../../bringup/manifest.ts";
import { locateRecord } from "../../record/reader.ts";
import type { Summary } from "../../runtime/summary.ts";
import type { Moment, RunInfo, RunStatus, StoryCard, Stretch, StretchQuery } from "../protocol.ts";
import { nodesOf, recordOfBringup } from "./bringup.ts";
import { Causes } from "./causes.ts";
import { checkStretch, checkTime } from "./check-query.ts";
import { ChunkStore } from "./chunk-store.ts";
import { Digest } from "./digest.ts";
import { Moments } from "./moment.ts";
import { infoOf } from "./run-info.ts";
import { stretchOf } from "./stretch.ts";

/** A writer adds a chunk at least every 250 ms. */
const SILENT_AFTER_MS = 3000;
/** A bring-up goes on shutting its nodes down after the record is sealed. */
const SHUTDOWN_MS = 15_000;

export interface RunViewOptions {
  readonly story?: StoryCard;
  /** Whether the record still has a writer. By default, whether the file has lately changed. */
  readonly isLive?: () => boolean;
}

/** All that the console shows of one run, from its record alone. */
export interface RunView {
  readonly info: RunInfo;
  status(): Promise<RunStatus>;
  stretch(query: StretchQuery): Promise<Stretch>;
  moment(t: number): Promise<Moment>;
  close(): void;
}

class RecordView implements RunView {
  readonly info: RunInfo;
  private readonly digest: Digest;
  private readonly causes: Causes;
  private readonly moments: Moments;
  private isClosed = false;

  constructor(
    private readonly store: ChunkStore,
    private readonly options: RunViewOptions,
    private readonly folders: { readonly bringup: string; readonly record: string } | null,
  ) {
    this.info = infoOf(store.header, store.skill, options.story ?? null);
    this.digest = new Digest(store);
    this.causes = new Causes(store, this.digest);
    this.moments = new Moments(store, this.digest.recall, this.info.charts);
  }

  async status(): Promise<RunStatus> {
    const { store, digest, causes, folders } = this;
    const { table } = store;
    // Asked first: a writer that seals and leaves between the two must not look cut off.
    const hasWriter = this.options.isLive?.();
    this.catchUp();
    const silentMs = Math.abs(Date.now() - table.modifiedAtMs);
    const isWritten = hasWriter ?? silentMs < SILENT_AFTER_MS;
    const summary = (table.seal?.summary ?? null) as Summary | null;
    const manifest = folders && readBringup(folders.bringup);
    const isLive = (isWritten && !summary) || (manifest?.seal === null && silentMs < SHUTDOWN_MS);
    return {
      state: isLive ? "live" : summary ? "sealed" : "cut",
      endMs: table.endMs,
      readShare: digest.share,
      outcome: summary?.outcome ?? null,
      problem: store.damage ?? table.seal?.problem ?? (isWritten ? null : table.endProblem),
      recovered: causes.recovered(),
      steps: [...digest.steps],
      bringup: folders && manifest && nodesOf(manifest, folders, digest.firstPermit),
      cause: await causes.standing(summary),
    };
  }

  async stretch(query: StretchQuery): Promise<Stretch> {
    checkStretch(query, this.info.joints.length);
    this.catchUp();
    return stretchOf(this.store, this.digest, query);
  }

  async moment(t: number): Promise<Moment> {
    checkTime("t", t);
    this.catchUp();
    return this.moments.at(t);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.digest.stop();
    this.store.close();
  }

  private catchUp(): void {
    if (this.isClosed) throw new Error("The run's view is closed.");
    this.digest.catchUp();
  }
}

/** `folder` is a run's or a bring-up's. */
export async function openRunView(folder: string, options: RunViewOptions = {}): Promise<RunView> {
  const record = recordOfBringup(folder);
  const { file, start } = await locateRecord(record ?? folder);
  return new RecordView(
    new ChunkStore(file, start),
    options,
    record === null ? null : { bringup: folder, record },
  );
}
