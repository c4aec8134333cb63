import type { Moment, RunInfo, RunStatus, StoryCard, Stretch, StretchQuery } from "../protocol.ts";
import { recordOfBringup } from "./bringup.ts";
import { BringupView } from "./bringup-view.ts";
import { RecordView } from "./record-view.ts";

export interface RunViewOptions {
  readonly story?: StoryCard;
  /** Whether a record that has not changed for this long still has a writer. By default, for 3 s. */
  readonly isLive?: (silentMs: number) => boolean;
  /** A bring-up's supervisor is known to be alive, however long it takes to restart a runtime. */
  readonly isSupervised?: boolean;
}

/** All that the console shows of one run, from its record alone. */
export interface RunView {
  readonly info: RunInfo;
  status(): Promise<RunStatus>;
  stretch(query: StretchQuery): Promise<Stretch>;
  moment(t: number): Promise<Moment>;
  close(): void;
}

/** `folder` is a run's or a bring-up's. */
export async function openRunView(folder: string, options: RunViewOptions = {}): Promise<RunView> {
  const record = recordOfBringup(folder);
  const view = await RecordView.open(record ?? folder, options);
  return record === null ? view : new BringupView(folder, { record, view }, options);
}
