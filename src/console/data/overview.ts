import { SERIES } from "../protocol.ts";
import type { Bands } from "./bands.ts";
import { columnOf, type RowSink } from "./sampler.ts";

const FIRST_WIDTH_MS = 64;
const FIRST_SLOTS = 1 << 10;
/** 1 MiB a series. It holds 2.3 hours at the first width. */
const MOST_SLOTS = 1 << 17;

/** The least and the most of every series over the whole run. When its slots run out, they become twice as wide. */
export class Overview implements RowSink {
  widthMs = FIRST_WIDTH_MS;
  private slots = FIRST_SLOTS;
  private readonly columns: readonly number[];
  /** By column: each slot's least, then its most. A series with no sample has none. */
  private readonly extremes: (Float32Array | undefined)[] = [];

  constructor(joints: readonly string[]) {
    this.columns = [...new Set(joints.flatMap((_, joint) => SERIES.map((name) => columnOf(name, joint))))];
  }

  add(t: number, row: Float64Array): void {
    if (!(t >= 0 && t < Infinity)) return;
    while (t >= this.slots * this.widthMs) this.makeRoom();
    const at = 2 * Math.floor(t / this.widthMs);
    for (const column of this.columns) {
      const value = row[column];
      if (Number.isNaN(value)) continue;
      this.extremes[column] ??= this.empty();
      widen(this.extremes[column], at, value, value);
    }
  }

  fill(bands: Bands): void {
    const { fromMs, toMs } = bands.query;
    const series = bands.columns.map((column) => this.extremes[column]);
    const sent = series[SERIES.indexOf("sent")];
    const last = Math.min(Math.floor(toMs / this.widthMs), this.slots - 1);
    for (let slot = Math.max(0, Math.floor(fromMs / this.widthMs)); sent && slot <= last; slot++) {
      if (sent[2 * slot] === Infinity) continue;
      const bucket = bands.enter(Math.max(fromMs, slot * this.widthMs));
      for (let index = 0; index < series.length; index++) {
        const extremes = series[index];
        if (extremes) bands.widen(bucket, index, extremes[2 * slot], extremes[2 * slot + 1]);
      }
    }
  }

  private empty(): Float32Array {
    const extremes = new Float32Array(2 * this.slots).fill(Infinity);
    for (let at = 1; at < extremes.length; at += 2) extremes[at] = -Infinity;
    return extremes;
  }

  private makeRoom(): void {
    const merged = this.slots < MOST_SLOTS ? 1 : 2;
    this.slots *= 2 / merged;
    this.widthMs *= merged;
    for (const [column, old] of this.extremes.entries()) {
      if (!old) continue;
      const extremes = this.empty();
      for (let slot = 0; 2 * slot < old.length; slot++)
        widen(extremes, 2 * Math.floor(slot / merged), old[2 * slot], old[2 * slot + 1]);
      this.extremes[column] = extremes;
    }
  }
}

function widen(extremes: Float32Array, at: number, least: number, most: number): void {
  if (least < extremes[at]) extremes[at] = least;
  if (most > extremes[at + 1]) extremes[at + 1] = most;
}
