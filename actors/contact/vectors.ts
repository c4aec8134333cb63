/** The dot product of the three numbers from `first` on, in both. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>, first = 0): number {
  return a[first] * b[first] + a[first + 1] * b[first + 1] + a[first + 2] * b[first + 2];
}

export function length(vector: ArrayLike<number>, first = 0): number {
  return Math.sqrt(dot(vector, vector, first));
}

/** Turns both halves of a wrench by a row-major rotation. */
export function rotateWrench(rotation: Float64Array, wrench: Float64Array, out: Float64Array): void {
  for (let first = 0; first < 6; first += 3) {
    for (let row = 0; row < 3; row++) {
      out[first + row] =
        rotation[3 * row] * wrench[first] +
        rotation[3 * row + 1] * wrench[first + 1] +
        rotation[3 * row + 2] * wrench[first + 2];
    }
  }
}

/** The share of the way that a first-order lag covers in one step. Stable for any step. */
export function lagGain(step: number, timeConstant: number): number {
  return step / (step + timeConstant);
}
