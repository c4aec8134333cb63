/** Barely felt away from singularities, and bounds the gain to 100 at one. */
const DEFAULT_DAMPING = 0.005;

/** J·rates: the tool's twist for these joint rates. `jacobian` is 6×n, row-major. */
export function twistOf(jacobian: Float64Array, rates: ArrayLike<number>, out: Float64Array): void {
  const count = rates.length;
  for (let row = 0; row < 6; row++) {
    let sum = 0;
    for (let joint = 0; joint < count; joint++) sum += jacobian[row * count + joint] * rates[joint];
    out[row] = sum;
  }
}

/** Damped least squares: the smallest joint motion that gives a twist as nearly as the arm can. */
export class TwistSolver {
  private readonly jointCount: number;
  private readonly factor = new Float64Array(36);
  private readonly weights = new Float64Array(6);

  constructor(jointCount: number) {
    this.jointCount = jointCount;
  }

  /** `jacobian` is 6×n, row-major. A joint whose column is zero does not move. */
  solve(
    jacobian: Float64Array,
    twist: ArrayLike<number>,
    out: Float64Array,
    damping = DEFAULT_DAMPING,
  ): void {
    const { jointCount, factor, weights } = this;
    this.factorise(jacobian, damping);
    for (let row = 0; row < 6; row++) {
      let sum = twist[row];
      for (let k = 0; k < row; k++) sum -= factor[6 * row + k] * weights[k];
      weights[row] = sum / factor[7 * row];
    }
    for (let row = 5; row >= 0; row--) {
      let sum = weights[row];
      for (let k = row + 1; k < 6; k++) sum -= factor[6 * k + row] * weights[k];
      weights[row] = sum / factor[7 * row];
    }
    for (let joint = 0; joint < jointCount; joint++) {
      let sum = 0;
      for (let row = 0; row < 6; row++) sum += jacobian[row * jointCount + joint] * weights[row];
      out[joint] = sum;
    }
  }

  /** The Cholesky factor of J Jᵀ + damping² I. */
  private factorise(jacobian: Float64Array, damping: number): void {
    const { jointCount, factor } = this;
    for (let row = 0; row < 6; row++) {
      for (let column = 0; column <= row; column++) {
        let sum = row === column ? damping * damping : 0;
        for (let joint = 0; joint < jointCount; joint++) {
          sum += jacobian[row * jointCount + joint] * jacobian[column * jointCount + joint];
        }
        for (let k = 0; k < column; k++) sum -= factor[6 * row + k] * factor[6 * column + k];
        factor[6 * row + column] = row === column ? Math.sqrt(sum) : sum / factor[7 * column];
      }
    }
  }
}
