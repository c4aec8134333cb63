import type { Followed } from "./recording.ts";

const MAX_LAG_S = 0.5;
/** A joint shows its lag only if some delay fits it at least this many times better than the worst. */
const CONTRAST = 2;

export interface ServoFigures {
  readonly joint: string;
  /** The delay that best lays the commands over the state. Null if the joint hardly moved. */
  readonly lagMs: number | null;
  /** The root mean square of what that delay leaves unexplained, in rad or m. */
  readonly sag: number;
}

/** Compares one joint's state with its commands at every delay, in fixed memory. */
export class ServoFit {
  private sums = new Float64Array();
  private squares = new Float64Array();
  private count = 0;
  private rateHz = 0;

  constructor(
    private readonly joint: number,
    private readonly name: string,
  ) {}

  add({ sent, measured, rateHz }: Followed): void {
    if (this.rateHz === 0) {
      this.rateHz = rateHz;
      this.sums = new Float64Array(Math.ceil(MAX_LAG_S * rateHz) + 1);
      this.squares = this.sums.slice();
    }
    const { sums, squares, joint } = this;
    for (let row = sums.length - 1; row < sent.length; row++, this.count++) {
      for (let delay = 0; delay < sums.length; delay++) {
        const miss = sent[row - delay][joint] - measured[row][joint];
        sums[delay] += miss;
        squares[delay] += miss * miss;
      }
    }
  }

  /** Null without enough samples. */
  figures(): ServoFigures | null {
    const { sums, squares, count } = this;
    if (count === 0) return null;
    const variances = Array.from(sums, (sum, delay) => squares[delay] / count - (sum / count) ** 2);
    const least = Math.min(...variances);
    if (!(Math.max(...variances) > CONTRAST * least + 1e-9))
      return { joint: this.name, lagMs: null, sag: Math.sqrt(squares[0] / count) };
    const best = variances.indexOf(least);
    const [before, after] = [variances[best - 1], variances[best + 1]];
    // A parabola through three delays finds the best one between two samples.
    const shift = (before - after) / (2 * (before - 2 * least + after)) || 0;
    const variance = Math.max(0, least - ((before - after) * shift) / 4 || least);
    const sag = Math.sqrt(variance + (sums[best] / count) ** 2);
    return { joint: this.name, lagMs: Math.round((1000 * (best + shift)) / this.rateHz), sag };
  }
}
