import type { ContactSettings } from "../cell/contact.ts";
import type { StatePacket } from "../packets.ts";
import { lagGain, length } from "./vectors.ts";

/** The sensor's wrench made fit to act on: in the tool's frame, less bias and weight, and filtered. */
export class Wrench {
  readonly value = new Float64Array(6);
  /** Whether this tick brought a new sample. */
  advanced = false;
  /** How hard the newest sample, unfiltered, pushes back against the tool's axis. */
  samplePushN = 0;
  /** Of the last sample that had a newer stamp and other numbers than the one before. */
  sampledAtMs = -Infinity;
  private readonly sample = new Float64Array(6).fill(Number.NaN);
  private readonly filtered = new Float64Array(6);
  private readonly recentMean = new Float64Array(6);
  private readonly offset = new Float64Array(6);

  constructor(private readonly settings: ContactSettings["wrench"]) {}

  get forceN(): number {
    return length(this.value);
  }

  get torqueNm(): number {
    return length(this.value, 3);
  }

  /** Against the tool's axis, as a surface that the tool presses on would push. */
  get pushN(): number {
    return -this.value[2];
  }

  get sidewaysN(): number {
    return Math.sqrt(this.value[0] ** 2 + this.value[1] ** 2);
  }

  isFresh(nowMs: number): boolean {
    return nowMs - this.sampledAtMs <= this.settings.maxAgeMs;
  }

  update({ wrench, wrenchT, t }: StatePacket): void {
    // A stamp from the future would keep a dead sensor fresh.
    const atMs = Math.min(wrenchT, t);
    this.advanced = wrench !== null && atMs > this.sampledAtMs && this.isNews(wrench);
    if (wrench === null || !this.advanced) return;
    const isFirst = this.sampledAtMs === -Infinity;
    const filterGain = isFirst ? 1 : lagGain(atMs - this.sampledAtMs, this.settings.filterMs);
    const meanGain = isFirst ? 1 : lagGain(atMs - this.sampledAtMs, this.settings.tareMs);
    const { sample, filtered, recentMean, offset, value } = this;
    for (let axis = 0; axis < 6; axis++) {
      sample[axis] = wrench[axis];
      filtered[axis] += filterGain * (sample[axis] - filtered[axis]);
      recentMean[axis] += meanGain * (sample[axis] - recentMean[axis]);
      value[axis] = filtered[axis] - offset[axis];
    }
    this.samplePushN = offset[2] - sample[2];
    this.sampledAtMs = atMs;
  }

  /** Takes what the sensor has lately read for bias and weight. Only true in free space. */
  tare(): void {
    this.offset.set(this.recentMean);
    for (let axis = 0; axis < 6; axis++) this.value[axis] = this.filtered[axis] - this.offset[axis];
  }

  /** A live sensor is noisy, so the very same numbers again come from a frozen one. */
  private isNews(wrench: readonly number[]): boolean {
    let differs = false;
    for (let axis = 0; axis < 6; axis++) {
      if (!Number.isFinite(wrench[axis])) return false;
      differs ||= wrench[axis] !== this.sample[axis];
    }
    return differs;
  }
}
