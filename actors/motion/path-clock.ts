import type { StepLimits } from "./limits.ts";
import type { Timing } from "./retime.ts";

const LONGEST_SUBSTEP_S = 0.002;
const SHORTEST_WINDOW_S = 0.02;
const LONGEST_WINDOW_S = 0.5;

/**
 * The one clock that moves every joint along a path. A lead runs as fast as the timing allows, and the
 * place is the lead's moving average, which turns its steps in acceleration into ramps.
 */
export class PathClock {
  place = 0;
  /** The averaged rate on the last tick, and on the one before. */
  rate = 0;
  previousRate = 0;
  private lead = 0;
  private leadRate = 0;
  private braking = false;
  private idleTicks = 0;
  /** The lead's rate on each tick of the window. The oldest is at `cursor`. */
  private readonly rates: Float64Array;
  private cursor = 0;
  private readonly periodS: number;
  private readonly substeps: number;

  constructor(limits: StepLimits) {
    // Long enough to swing the acceleration from one limit to the other.
    const swings = limits.isGripper.map((isGripper, joint) =>
      isGripper ? 0 : (2 * limits.periodS * limits.acceleration[joint]) / limits.jerk[joint],
    );
    const windowS = Math.min(LONGEST_WINDOW_S, Math.max(SHORTEST_WINDOW_S, ...swings));
    this.rates = new Float64Array(Math.max(1, Math.ceil(windowS / limits.periodS - 0.1)));
    this.periodS = limits.periodS;
    this.substeps = Math.ceil(limits.periodS / LONGEST_SUBSTEP_S);
  }

  /** At the end of the path, or at rest after braking. */
  get stopped(): boolean {
    return this.idleTicks >= this.rates.length;
  }

  private get windowS(): number {
    return this.rates.length * this.periodS;
  }

  /** Goes to `place` as if it had been running at a steady `rate`. */
  start(timing: Timing, place: number, rate: number): void {
    this.rates.fill(rate);
    this.rate = rate;
    this.previousRate = rate;
    this.leadRate = rate;
    this.carry(timing, place);
  }

  /** Goes to `place` and keeps its recent rates. */
  carry(timing: Timing, place: number): void {
    const { rates } = this;
    let ahead = 0;
    for (let age = 0; age < rates.length; age++) ahead += age * rates[(this.cursor + age) % rates.length];
    ahead *= this.periodS / (timing.stepS * rates.length);
    if (place + ahead > timing.end) {
      const scale = (timing.end - place) / ahead;
      for (let age = 0; age < rates.length; age++) rates[age] *= scale;
      this.rate *= scale;
      this.previousRate *= scale;
    }
    this.place = place;
    this.lead = Math.min(timing.end, place + ahead);
    this.braking = false;
    this.idleTicks = 0;
  }

  /** One tick. Brakes along the path if it could not otherwise be at rest within `timeLeftS`. */
  advance(timing: Timing, timeLeftS: number): void {
    const { rates } = this;
    const knotsPerTick = this.periodS / timing.stepS;
    const from = this.lead;
    this.moveLead(timing, timeLeftS - this.windowS);
    const newest = (this.lead - from) / knotsPerTick;
    this.idleTicks = newest === 0 ? this.idleTicks + 1 : 0;
    this.previousRate = this.rate;
    this.rate = this.stopped ? 0 : Math.max(0, this.rate + (newest - rates[this.cursor]) / rates.length);
    rates[this.cursor] = newest;
    this.cursor = this.cursor + 1 === rates.length ? 0 : this.cursor + 1;
    this.place = this.stopped ? this.lead : Math.min(this.lead, this.place + this.rate * knotsPerTick);
  }

  /** The time to the end of the path. */
  toGoS(timing: Timing): number {
    const top = timing.topRateAt(this.lead);
    const deficit = top - this.leadRate;
    const push = timing.pushIn(timing.cellAt(this.lead), this.leadRate ** 2);
    const catchUpS = deficit > 0 ? deficit ** 2 / (2 * push * top) : 0;
    return timing.toGoAt(this.lead) + catchUpS + Math.max(0, this.windowS - this.idleTicks * this.periodS);
  }

  private moveLead(timing: Timing, timeLeftS: number): void {
    if (!this.braking && timeLeftS * timing.weakestPush <= this.leadRate) {
      this.braking = timing.stopS(this.lead, this.leadRate) >= timeLeftS;
    }
    const substepS = this.periodS / this.substeps;
    for (let substep = 0; substep < this.substeps; substep++) {
      const push = timing.pushIn(timing.cellAt(this.lead), this.leadRate * this.leadRate);
      const free = this.leadRate + (this.braking ? -push : push) * substepS;
      this.leadRate = Math.max(0, Math.min(free, timing.topRateAt(this.lead)));
      this.lead = Math.min(timing.end, this.lead + (this.leadRate * substepS) / timing.stepS);
    }
  }
}
