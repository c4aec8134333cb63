const THIRD_DIFFERENCE = [-1, 3, -3, 1];

/**
 * Least squares with a penalty on third differences, factored once for a length and a weight.
 * The matrix is banded: I + weight·DᵀD = L·diag(pivots)·Lᵀ.
 */
export class Smoother {
  readonly count: number;
  /** The part of minus twice the log likelihood that does not depend on the values. */
  readonly complexity: number;
  /** How each smoothed value covaries with the extrapolation one step before the first, for unit noise. */
  readonly leadCovariance: Float64Array;
  readonly leadVariance: number;
  /** Row `i` holds L[i][i-1], L[i][i-2] and L[i][i-3]. Three spare rows of zeros follow. */
  private readonly band: Float64Array;
  private readonly inversePivots: Float64Array;

  constructor(count: number, weight: number) {
    this.count = count;
    this.band = new Float64Array(3 * (count + 3));
    this.inversePivots = new Float64Array(count);
    this.complexity = this.factor(weight) - (count - 3) * Math.log(weight);
    const lead = new Float64Array(count);
    lead.set([3, -3, 1]);
    this.smooth(lead, lead);
    this.leadCovariance = lead;
    this.leadVariance = extrapolateBack(lead) + 1 / weight;
  }

  /** The least sum of squared residuals and penalty. Overwrites `scratch`. */
  misfit(values: Float64Array, scratch: Float64Array): number {
    const { band, inversePivots } = this;
    let sum = 0;
    let [last, second, third] = [0, 0, 0];
    for (let row = 0; row < this.count; row++) {
      const value = values[row];
      const reduced = value - band[3 * row + 2] * third - band[3 * row + 1] * second - band[3 * row] * last;
      scratch[row] = reduced * inversePivots[row];
      sum += value * value - reduced * scratch[row];
      third = second;
      second = last;
      last = reduced;
    }
    return Math.max(0, sum);
  }

  smooth(values: Float64Array, out: Float64Array): void {
    const { band } = this;
    this.misfit(values, out);
    let [last, second, third] = [0, 0, 0];
    for (let row = this.count - 1; row >= 0; row--) {
      out[row] -= band[3 * row + 11] * third + band[3 * row + 7] * second + band[3 * row + 3] * last;
      third = second;
      second = last;
      last = out[row];
    }
  }

  /** Returns the log of the determinant. */
  private factor(weight: number): number {
    const { band, inversePivots } = this;
    let logDeterminant = 0;
    for (let row = 0; row < this.count; row++) {
      const reach = Math.min(3, row);
      for (let back = reach; back >= 0; back--) {
        const column = row - back;
        let entry = weight * this.penalty(row, column) + (back === 0 ? 1 : 0);
        for (let far = reach; far > back; far--) {
          entry -= (band[3 * row + far - 1] * band[3 * column + far - back - 1]) / inversePivots[row - far];
        }
        if (back > 0) band[3 * row + back - 1] = entry * inversePivots[column];
        else inversePivots[row] = 1 / entry;
      }
      logDeterminant -= Math.log(inversePivots[row]);
    }
    return logDeterminant;
  }

  /** An entry of DᵀD, on or below the diagonal. */
  private penalty(row: number, column: number): number {
    let sum = 0;
    for (let first = Math.max(0, row - 3); first <= Math.min(column, this.count - 4); first++) {
      sum += THIRD_DIFFERENCE[row - first] * THIRD_DIFFERENCE[column - first];
    }
    return sum;
  }
}

/** The value one step before the first that adds no third difference. */
export function extrapolateBack(values: Float64Array): number {
  return 3 * (values[0] - values[1]) + values[2];
}
