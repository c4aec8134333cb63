import type { Cell } from "../cell/cell.ts";
import type { ContactSettings } from "../cell/contact.ts";
import type { StatePacket } from "../packets.ts";
import { Compensation } from "./compensation.ts";
import { SampleFeed } from "./sample-feed.ts";
import { lagGain, length } from "./vectors.ts";

/** Below this share of `touch.forceN`, nothing touches the tool. */
const FREE_SHARE = 0.5;
/** How slowly the bias follows a drift. A moving tool may be pressing into something soft. */
const DRIFT_AT_REST_MS = 250;
const DRIFT_IN_MOTION_MS = 2000;

/** The sensor's wrench made fit to act on: in the tool's frame, less bias and weight, and filtered. */
export class Wrench {
  readonly value = new Float64Array(6);
  /** The same, of the newest sample alone. */
  readonly raw = new Float64Array(6);
  readonly bias = new Float64Array(6);
  /** What a tare would take for the bias. */
  readonly recentMean = new Float64Array(6);
  readonly feed: SampleFeed;
  readonly compensation: Compensation;
  /** Whether this tick brought a new sample. */
  advanced = false;
  private readonly sample = new Float64Array(6);
  private readonly filtered = new Float64Array(6);
  private intervalMs = 0;

  /** `toolRotation` is a live view of the measured tool's. */
  constructor(
    cell: Cell,
    private readonly settings: ContactSettings,
    readonly toolRotation: Float64Array,
  ) {
    this.feed = new SampleFeed(settings, cell.robot.rateHz);
    this.compensation = new Compensation(cell, settings.wrench);
  }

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

  /** The same, unfiltered. */
  get samplePushN(): number {
    return -this.raw[2];
  }

  get sidewaysN(): number {
    return Math.sqrt(this.value[0] ** 2 + this.value[1] ** 2);
  }

  get sampledAtMs(): number {
    return this.feed.sampledAtMs;
  }

  get isFree(): boolean {
    return this.forceN < FREE_SHARE * this.settings.touch.forceN;
  }

  isFresh(nowMs: number): boolean {
    return this.feed.isFresh(nowMs);
  }

  update(packet: StatePacket): void {
    const beforeMs = this.sampledAtMs;
    this.advanced = this.feed.take(packet);
    if (!this.advanced || !packet.wrench) return;
    const { sample, filtered, recentMean } = this;
    const { filterMs, tareMs } = this.settings.wrench;
    const isFirst = beforeMs === -Infinity;
    this.intervalMs = isFirst ? 0 : this.sampledAtMs - beforeMs;
    const filterGain = isFirst ? 1 : lagGain(this.intervalMs, filterMs);
    const meanGain = isFirst ? 1 : lagGain(this.intervalMs, tareMs);
    this.compensation.apply(packet.wrench, this.toolRotation, sample);
    for (let axis = 0; axis < 6; axis++) {
      filtered[axis] += filterGain * (sample[axis] - filtered[axis]);
      recentMean[axis] += meanGain * (sample[axis] - recentMean[axis]);
    }
    this.removeBias();
  }

  /** Takes what the sensor has lately read for its bias. Only true in free space. */
  tare(): void {
    this.bias.set(this.recentMean);
    this.removeBias();
  }

  /** Call on each tick on which no touch is known. A force too small for one is taken for drift. */
  followDrift(still: boolean): void {
    if (!this.advanced || !this.isFree) return;
    const gain = lagGain(this.intervalMs, still ? DRIFT_AT_REST_MS : DRIFT_IN_MOTION_MS);
    for (let axis = 0; axis < 6; axis++) this.bias[axis] += gain * this.value[axis];
  }

  private removeBias(): void {
    for (let axis = 0; axis < 6; axis++) {
      this.value[axis] = this.filtered[axis] - this.bias[axis];
      this.raw[axis] = this.sample[axis] - this.bias[axis];
    }
  }
}
