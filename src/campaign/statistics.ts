/** A share, with its 95% Wilson interval. */
export interface Rate {
  readonly count: number;
  readonly of: number;
  readonly rate: number;
  readonly low: number;
  readonly high: number;
}

export interface Bin {
  readonly from: number;
  readonly to: number;
  readonly count: number;
}

const Z_95 = 1.959964;
const MAX_BINS = 32;

export function rateOf(count: number, of: number): Rate {
  const middle = (count + Z_95 ** 2 / 2) / (of + Z_95 ** 2);
  const half = (Z_95 * Math.sqrt((count * (of - count)) / (of || 1) + Z_95 ** 2 / 4)) / (of + Z_95 ** 2);
  const [low, high] = [count === 0 ? 0 : middle - half, count === of ? 1 : middle + half];
  return { count, of, rate: count / (of || 1), low, high };
}

/** For values from 0 up. Its bins double in width as needed, so the order of the values does not matter. */
export class Histogram {
  private width = 1 / 16;
  private counts: number[] = Array(MAX_BINS).fill(0);

  add(value: number): void {
    while (value >= MAX_BINS * this.width) {
      this.counts = this.counts.map((_, bin, old) => (old[2 * bin] ?? 0) + (old[2 * bin + 1] ?? 0));
      this.width *= 2;
    }
    this.counts[Math.max(0, Math.floor(value / this.width))]++;
  }

  bins(): Bin[] {
    const { counts, width } = this;
    const used = counts.slice(0, Math.max(MAX_BINS / 2, counts.findLastIndex(Boolean) + 1));
    return used.map((count, bin) => ({ from: bin * width, to: (bin + 1) * width, count }));
  }
}

/** A mean, with its 95% interval by Student's t. One value gives no interval. */
export interface Estimate {
  readonly mean: number;
  readonly low: number | null;
  readonly high: number | null;
}

/** For 1 to 4 degrees of freedom. From there on the series in `studentT` is within 0.1%. */
const T_95 = [12.7062, 4.3027, 3.1824, 2.7764];

function studentT(freedom: number): number {
  const [z, v] = [Z_95, freedom];
  const third = (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / (384 * v ** 3);
  return (
    T_95[v - 1] ?? z + (z ** 3 + z) / (4 * v) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * v ** 2) + third
  );
}

export function estimateOf(values: readonly number[]): Estimate {
  const count = values.length;
  const mean = values.reduce((sum, value) => sum + value, 0) / (count || 1);
  if (count < 2) return { mean, low: null, high: null };
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (count - 1);
  const half = studentT(count - 1) * Math.sqrt(variance / count);
  return { mean, low: mean - half, high: mean + half };
}
