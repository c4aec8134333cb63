import { type Band, SERIES, type Stretch, type StretchQuery } from "../protocol.ts";
import { columnOf, type RowSink } from "./sampler.ts";

/** A reply's buckets: the least and the most of each series. */
export class Bands implements RowSink {
  /** For each of SERIES. */
  readonly columns: readonly number[];
  private readonly widthMs: number;
  private readonly firstMs: Float64Array;
  private readonly least: Float64Array;
  private readonly most: Float64Array;

  constructor(readonly query: StretchQuery) {
    const { fromMs, toMs, buckets, joint } = query;
    this.columns = SERIES.map((name) => columnOf(name, joint));
    this.widthMs = (toMs - fromMs) / buckets || 1;
    this.firstMs = new Float64Array(buckets).fill(Infinity);
    this.least = new Float64Array(buckets * SERIES.length).fill(Infinity);
    this.most = new Float64Array(buckets * SERIES.length).fill(-Infinity);
  }

  add(t: number, row: Float64Array): void {
    if (t < this.query.fromMs || t > this.query.toMs) return;
    const { columns } = this;
    const bucket = this.enter(t);
    for (let series = 0; series < columns.length; series++)
      this.widen(bucket, series, row[columns[series]], row[columns[series]]);
  }

  /** The bucket for a time in the stretch. */
  enter(t: number): number {
    const bucket = Math.min(Math.floor((t - this.query.fromMs) / this.widthMs), this.query.buckets - 1);
    if (t < this.firstMs[bucket]) this.firstMs[bucket] = t;
    return bucket;
  }

  widen(bucket: number, series: number, least: number, most: number): void {
    const at = bucket * SERIES.length + series;
    if (least < this.least[at]) this.least[at] = least;
    if (most > this.most[at]) this.most[at] = most;
  }

  /** Buckets that only fall between two samples are left out. One is kept in a hole of more than `holeMs`. */
  reply(holeMs: number): Pick<Stretch, "t" | "series"> {
    const [t, kept]: number[][] = [[], []];
    for (const [bucket, firstMs] of this.firstMs.entries()) {
      if (firstMs === Infinity) continue;
      const next = (kept.at(-1) ?? Infinity) + 1;
      if ((bucket - next) * this.widthMs > holeMs) {
        kept.push(next);
        t.push(this.query.fromMs + next * this.widthMs);
      }
      kept.push(bucket);
      t.push(firstMs);
    }
    const bands = SERIES.map((name, series) => [name, this.band(series, kept)] as const);
    return { t, series: Object.fromEntries(bands.filter(([, { min }]) => min.some((low) => low !== null))) };
  }

  private band(series: number, buckets: readonly number[]): Band {
    const pick = (values: Float64Array): (number | null)[] =>
      buckets.map((bucket) => {
        const value = values[bucket * SERIES.length + series];
        return Number.isFinite(value) ? value : null;
      });
    return { min: pick(this.least), max: pick(this.most) };
  }
}
