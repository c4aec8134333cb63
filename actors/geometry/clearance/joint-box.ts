/** An interval for each joint. */
export class JointBox {
  readonly lower: Float64Array;
  readonly upper: Float64Array;

  constructor(count: number) {
    this.lower = new Float64Array(count);
    this.upper = new Float64Array(count);
  }

  /** Becomes the smallest box around `points[first]` to `points[last]`. */
  surround(points: readonly Float64Array[], first: number, last: number): void {
    for (let joint = 0; joint < this.lower.length; joint++) {
      let lower = points[first][joint];
      let upper = lower;
      for (let index = first + 1; index <= last; index++) {
        const value = points[index][joint];
        if (value < lower) lower = value;
        if (value > upper) upper = value;
      }
      this.lower[joint] = lower;
      this.upper[joint] = upper;
    }
  }

  contains(other: JointBox): boolean {
    for (let joint = 0; joint < this.lower.length; joint++) {
      if (!(other.lower[joint] >= this.lower[joint] && other.upper[joint] <= this.upper[joint])) return false;
    }
    return true;
  }
}

/** A view of each point of a flat polyline. */
export function rowsOf(points: Float64Array, count: number, jointCount: number): Float64Array[] {
  const rows: Float64Array[] = [];
  for (let index = 0; index < count; index++)
    rows.push(points.subarray(index * jointCount, (index + 1) * jointCount));
  return rows;
}
