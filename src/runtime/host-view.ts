import type { Observable, Observer, Subscription } from "rxjs";
import type { StateValue } from "xstate";
import { TOPICS, type Topic, type Topics } from "../../actors/packets.ts";
import { CHARTS, type ChartName } from "../../machines/routing.ts";
import { type OnError, Outlet } from "./outlet.ts";

export interface ChartSnapshot {
  readonly value: StateValue;
  readonly context: unknown;
}

/** A chart to watch. It has no `send`: a host acts through `human`, the robot and the policy. */
export interface ChartView {
  getSnapshot(): ChartSnapshot;
  subscribe(listener: Partial<Observer<ChartSnapshot>> | ((snapshot: ChartSnapshot) => void)): Subscription;
}

/** What a host can watch. A subscriber that throws harms nothing: its error goes to `errors$`. */
export interface Streams {
  readonly states$: Observable<Topics["state"]>;
  readonly commands$: Observable<Topics["command"]>;
  readonly chunks$: Observable<Topics["chunk"]>;
  readonly transitions$: Observable<Topics["transition"]>;
  readonly reasons$: Observable<Topics["reason"]>;
  readonly requests$: Observable<Topics["request"]>;
  readonly inputs$: Observable<Topics["input"]>;
  readonly episodes$: Observable<Topics["episode"]>;
  readonly contacts$: Observable<Topics["contact"]>;
  readonly errors$: Observable<unknown>;
  readonly actors: Readonly<Record<ChartName, ChartView>>;
}

/** Holds back what the core publishes, and hands it to the host between ticks. */
export class HostView {
  readonly streams: Streams;
  readonly topics: { readonly [Name in Topic]: Outlet<Topics[Name]> };
  private readonly mail: (() => void)[] = [];
  private readonly errors = new Outlet<unknown>(this.mail, () => undefined);
  private readonly charts = new Map<ChartName, Outlet<ChartSnapshot>>();

  constructor(snapshotOf: (chart: ChartName) => ChartSnapshot) {
    const outlet = <Value>(): Outlet<Value> => new Outlet(this.mail, this.report);
    this.topics = Object.fromEntries(TOPICS.map((topic) => [topic, outlet()])) as HostView["topics"];
    const actors = CHARTS.map((chart): [ChartName, ChartView] => {
      const changes = outlet<ChartSnapshot>();
      this.charts.set(chart, changes);
      return [
        chart,
        { getSnapshot: () => snapshotOf(chart), subscribe: (to) => changes.stream.subscribe(to) },
      ];
    });
    this.streams = {
      ...Object.fromEntries(TOPICS.map((topic) => [`${topic}s$`, this.topics[topic].stream])),
      errors$: this.errors.stream,
      actors: Object.fromEntries(actors),
    } as Streams;
  }

  readonly report: OnError = (error) => this.errors.post(error);

  chartChanged(chart: ChartName, snapshot: ChartSnapshot): void {
    this.charts.get(chart)?.post(snapshot);
  }

  later(call: () => void): void {
    this.mail.push(call);
  }

  deliver(): void {
    while (this.mail.length > 0) for (const call of this.mail.splice(0)) call();
  }

  close(): void {
    this.deliver();
    for (const outlet of [...Object.values(this.topics), ...this.charts.values()]) outlet.complete();
    this.deliver();
    this.errors.complete();
  }
}
