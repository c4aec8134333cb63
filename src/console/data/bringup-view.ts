import { statSync } from "node:fs";
import { join } from "node:path";
import { JOURNAL_FILE, readBringup } from "../../bringup/manifest.ts";
import type { Moment, RunInfo, RunStatus, Stretch, StretchQuery } from "../protocol.ts";
import { nodesOf, recordOfBringup } from "./bringup.ts";
import { RecordView } from "./record-view.ts";
import type { RunView, RunViewOptions } from "./run-view.ts";

/** How long a bring-up may write nothing while it restarts its nodes or shuts them down. */
const QUIET_MS = 15_000;

interface Shown {
  readonly record: string;
  readonly view: RecordView;
}

/** A bring-up's nodes, with the record of one runtime. After a restart, a status moves it on to the new one. */
export class BringupView implements RunView {
  private isClosed = false;

  constructor(
    private readonly folder: string,
    private shown: Shown,
    private readonly options: RunViewOptions,
  ) {}

  get info(): RunInfo {
    return this.shown.view.info;
  }

  async status(): Promise<RunStatus> {
    // Read first: nobody asks again once it is sealed, so the record must be at least as new.
    const manifest = readBringup(this.folder);
    await this.follow().catch((error) => {
      // A new record's header may be under way, and the next status tries again.
      if (manifest.seal !== null) throw error;
    });
    const { record, view } = this.shown;
    const status = await view.status();
    const isRunning = manifest.seal === null && (this.options.isSupervised || this.silentMs < QUIET_MS);
    return {
      ...status,
      state: isRunning ? "live" : status.state,
      bringup: nodesOf(manifest, { bringup: this.folder, record }, view.firstPermit),
    };
  }

  stretch(query: StretchQuery): Promise<Stretch> {
    return this.shown.view.stretch(query);
  }

  moment(t: number): Promise<Moment> {
    return this.shown.view.moment(t);
  }

  close(): void {
    this.isClosed = true;
    this.shown.view.close();
  }

  private get silentMs(): number {
    const journal = statSync(join(this.folder, JOURNAL_FILE), { throwIfNoEntry: false });
    return Math.min(this.shown.view.silentMs, Math.abs(Date.now() - (journal?.mtimeMs ?? 0)));
  }

  private async follow(): Promise<void> {
    const record = recordOfBringup(this.folder);
    if (record === null || record === this.shown.record) return;
    const view = await RecordView.open(record, this.options);
    (this.isClosed ? view : this.shown.view).close();
    if (!this.isClosed) this.shown = { record, view };
  }
}
