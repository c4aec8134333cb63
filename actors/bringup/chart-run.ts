import {
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type EmittedFrom,
  type EventFromLogic,
  type InputFrom,
  initialTransition,
  type SnapshotFrom,
  transition,
} from "xstate";

/** Steps a flat chart, and hands back what it emitted, in order, for the caller to do. */
export class ChartRun<Chart extends AnyStateMachine> {
  private readonly chart: Chart;
  private snapshot: AnyMachineSnapshot;

  constructor(chart: Chart, input: InputFrom<Chart>) {
    this.chart = chart;
    [this.snapshot] = initialTransition<AnyStateMachine>(chart, input);
  }

  get state(): Extract<SnapshotFrom<Chart>["value"], string> {
    return this.snapshot.value;
  }

  get context(): SnapshotFrom<Chart>["context"] {
    return this.snapshot.context;
  }

  /** Null if the state stays. */
  step(event: EventFromLogic<Chart>): EmittedFrom<Chart>["type"][] | null {
    const [next, actions] = transition<AnyStateMachine>(this.chart, this.snapshot, event);
    const hasMoved = next.value !== this.snapshot.value;
    this.snapshot = next;
    return hasMoved
      ? actions.map(({ params }) => (params as { event: { type: EmittedFrom<Chart>["type"] } }).event.type)
      : null;
  }
}
