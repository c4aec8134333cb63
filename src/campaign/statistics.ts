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
