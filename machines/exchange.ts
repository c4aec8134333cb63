import type { ChartName } from "./routing.ts";

/** Charts that answer each other for longer than this are in a loop. */
const MAX_CASCADE = 1000;

/** What an exchange joins: live actors in a run, memoised transitions in `verify`. */
export interface Parties<Event, Said extends Event, Source> {
  hearersOf(signal: Said): readonly ChartName[];
  /** Hands a chart one event, and returns the signals that it gave. */
  step(chart: ChartName, event: Event): readonly Said[];
  /** Called before any chart hears the signal. */
  announce(source: Source | ChartName, signal: Said): void;
  /** Nothing more is waiting, or the charts were cut off in a loop. */
  settle(looping: boolean): void;
}

/** The order of delivery: first in, first out, and all that follows from one event before the next. */
export class Exchange<Event, Said extends Event, Source = ChartName> {
  private readonly charts: ChartName[] = [];
  private readonly events: Event[] = [];
  private count = 0;
  private delivering = false;

  constructor(private readonly parties: Parties<Event, Said, Source>) {}

  get busy(): boolean {
    return this.delivering;
  }

  send(chart: ChartName, event: Event): void {
    this.queue(chart, event);
    if (!this.delivering) this.drain();
  }

  say(source: Source | ChartName, signal: Said): void {
    const nested = this.delivering;
    this.delivering = true;
    for (const chart of this.parties.hearersOf(signal)) this.queue(chart, signal);
    this.parties.announce(source, signal);
    if (!nested) this.drain();
  }

  private queue(chart: ChartName, event: Event): void {
    this.charts[this.count] = chart;
    this.events[this.count++] = event;
  }

  private drain(): void {
    this.delivering = true;
    for (let next = 0; next < this.count && next < MAX_CASCADE; next++) {
      const chart = this.charts[next];
      for (const signal of this.parties.step(chart, this.events[next])) this.say(chart, signal);
    }
    const looping = this.count > MAX_CASCADE;
    this.count = 0;
    this.delivering = false;
    this.parties.settle(looping);
  }
}
