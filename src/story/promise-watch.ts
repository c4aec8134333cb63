import type { Core } from "../../actors/core.ts";
import type { Traffic } from "../../actors/switchboard.ts";
import type { Lease } from "../../machines/signals.ts";
import { FIRST_WATCH, isGoing, isOver, NO_WAY_OUT, observe } from "../verify/monitor.ts";
import type { Breach, PromiseName } from "../verify/promises.ts";

/** The monitors of `verify`, on the live signals of a run, until it is told to end. */
export class PromiseWatch {
  lastOffer: Lease | null = null;
  private watch = FIRST_WATCH;
  private atMs = 0;
  private ended = false;

  constructor(private readonly core: Core) {
    core.switchboard.traffic$.subscribe((traffic) => this.see(traffic));
  }

  /** After one breach the monitors can vouch for nothing, so it fails a story that expects any promise. */
  failures(expected: readonly PromiseName[]): string[] {
    if (expected.length === 0) return [];
    const { watch } = this;
    const stuck = expected.includes("recovery") && !isGoing(this.core.skill, watch) && !isOver(watch);
    const breach: Breach | null = watch.breach ?? (stuck ? NO_WAY_OUT : null);
    return breach ? [`promises: ${breach.promise} was broken at ${this.atMs} ms. ${breach.message}`] : [];
  }

  private see(traffic: Traffic): void {
    const signal = traffic.kind === "signal" ? traffic.signal : null;
    if (signal?.type === "lease.offered") this.lastOffer = signal.lease;
    if (this.ended || this.watch.breach) return;
    this.atMs = this.core.bus.nowMs;
    this.ended = signal?.type === "run.end";
    this.watch = observe(this.core.skill, this.watch, traffic);
  }
}
