import type { ChartName } from "../../../machines/routing.ts";
import type { Moment, RunInfo, RunStatus, Stretch } from "../protocol.ts";

export interface TimeRange {
  readonly fromMs: number;
  readonly toMs: number;
}

/** What every panel is given. `stretch` and `moment` are the last to arrive, so they may trail the range and the cursor. */
export interface PanelProps {
  readonly info: RunInfo;
  readonly status: RunStatus;
  readonly stretch: Stretch | null;
  readonly moment: Moment | null;
  readonly range: TimeRange;
  readonly cursorMs: number;
  readonly joint: number;
  /** The chart that is drawn. */
  readonly chart: ChartName;
  setChart(name: ChartName): void;
  setCursor(ms: number): void;
  setRange(range: TimeRange): void;
  setJoint(index: number): void;
}
