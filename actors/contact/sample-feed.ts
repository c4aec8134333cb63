import type { Finding } from "../../machines/reasons.ts";
import type { ContactSettings } from "../cell/contact.ts";
import type { StatePacket } from "../packets.ts";
import { overBound } from "./over-bound.ts";

/** The gaps between samples are averaged over about this many. */
const GAPS_AVERAGED = 20;
/** Before a silence, this much of the allowed loss shows a bad link and not a dead sensor. */
const SUSPECT_SHARE = 0.4;
/** Fewer odd readings than this show nothing. */
const MIN_READINGS = 2;

/** Tells a new sample from an old one, and says why none has come. */
export class SampleFeed {
  /** Of the last sample that had a newer stamp and other numbers than the one before. */
  sampledAtMs = -Infinity;
  /** The last reading, taken or not. */
  private readonly numbers = new Float64Array(6).fill(Number.NaN);
  private stampMs = Number.NaN;
  /** Since the last sample that came in time: readings that were new but late, and those that were half new. */
  private late = 0;
  private newNumbers = 0;
  private newStamps = 0;
  /** In ticks, so that a late tick loses no sample. */
  private gap = 0;
  private meanGap = 0;
  private gaps = 0;
  private bestGap: number;

  constructor(
    private readonly settings: ContactSettings,
    private readonly rateHz: number,
  ) {
    const sensorHz = settings.wrench.sensor.rateHz;
    this.bestGap = sensorHz ? Math.max(1, rateHz / sensorHz) : Infinity;
  }

  isFresh(nowMs: number): boolean {
    return nowMs - this.sampledAtMs <= this.settings.wrench.maxAgeMs;
  }

  /** Whether the packet brings a new sample. A live sensor is noisy, so the very same numbers are not new. */
  take({ wrench, wrenchT, t }: StatePacket): boolean {
    this.gap++;
    if (wrench === null || !wrench.every(Number.isFinite)) return false;
    const hasNewNumbers = this.changesTo(wrench);
    const hasNewStamp = wrenchT !== this.stampMs;
    this.stampMs = wrenchT;
    if (!hasNewNumbers || !hasNewStamp) {
      if (hasNewNumbers) this.newNumbers++;
      if (hasNewStamp) this.newStamps++;
      return false;
    }
    this.countGap();
    this.newNumbers = this.newStamps = 0;
    this.late =
      t - wrenchT > this.settings.wrench.maxAgeMs - (1000 * this.meanGap) / this.rateHz ? this.late + 1 : 0;
    // A stamp from the future would keep a dead sensor fresh.
    const atMs = Math.min(wrenchT, t);
    if (atMs <= this.sampledAtMs) return false;
    this.sampledAtMs = atMs;
    return true;
  }

  /** Why the samples cannot be acted on, if so. */
  fault(nowMs: number): Finding | null {
    const { maxDroppedShare } = this.settings.monitor;
    const fresh = this.isFresh(nowMs);
    if (fresh) return this.droppedShare > maxDroppedShare ? this.dropped() : null;
    const ageMs = nowMs - this.sampledAtMs;
    const bound = this.settings.wrench.maxAgeMs;
    if (ageMs === Infinity)
      return { code: "STALE_WRENCH", subject: "wrench", bound, message: "wrench: the robot has given none." };
    if (this.newNumbers >= MIN_READINGS)
      return overBound("FROZEN_STAMP", "its numbers change, and its stamp has stood for", ageMs, bound, "ms");
    if (this.newStamps >= MIN_READINGS)
      return overBound(
        "FROZEN_STAMP",
        "its stamp advances, and its numbers have stood for",
        ageMs,
        bound,
        "ms",
      );
    if (this.late >= MIN_READINGS && this.gap <= 2 * this.meanGap)
      return overBound("WRENCH_DELAY", "samples come late by", nowMs - this.stampMs, bound, "ms");
    if (this.droppedShare > SUSPECT_SHARE * maxDroppedShare) return this.dropped();
    return overBound("STALE_WRENCH", "no new sample for", ageMs, bound, "ms");
  }

  private get droppedShare(): number {
    return this.gaps < GAPS_AVERAGED ? 0 : 1 - this.bestGap / this.meanGap;
  }

  private dropped(): Finding {
    const bound = 100 * this.settings.monitor.maxDroppedShare;
    return overBound(
      "WRENCH_DROPPED",
      "of its recent samples, it has lost",
      100 * this.droppedShare,
      bound,
      "%",
    );
  }

  private changesTo(wrench: readonly number[]): boolean {
    let differs = false;
    for (let axis = 0; axis < 6; axis++) {
      differs ||= wrench[axis] !== this.numbers[axis];
      this.numbers[axis] = wrench[axis];
    }
    return differs;
  }

  private countGap(): void {
    const { gap } = this;
    const { maxAgeMs, sensor } = this.settings.wrench;
    this.gap = 0;
    // A longer silence is a fault of its own.
    if ((1000 * (gap - 1)) / this.rateHz > maxAgeMs) return;
    this.gaps++;
    this.meanGap += (gap - this.meanGap) / Math.min(this.gaps, GAPS_AVERAGED);
    if (!sensor.rateHz && this.gaps >= GAPS_AVERAGED) this.bestGap = Math.min(this.bestGap, this.meanGap);
  }
}
