import type { Vector } from "../vector.ts";

const LEAF_VERTICES = 12;
const MAX_DEPTH = 5;

/** Room for indexing one hull, which would otherwise make far more garbage than index. */
interface Scratch {
  /** Each vertex's score at the four corners of a square of directions. */
  readonly scores: Float64Array;
  readonly kept: Float64Array;
}

/** Directions on one face of the cube, within `2 ** -depth` of a middle. */
interface Square {
  readonly face: number;
  readonly u: number;
  readonly v: number;
  readonly depth: number;
}

function scoreCorners(vertices: Float64Array, { face, u, v, depth }: Square, scores: Float64Array): void {
  const [axis, sign, half] = [face >> 1, face & 1 ? -1 : 1, 2 ** -depth];
  const [axisU, axisV] = [(axis + 1) % 3, (axis + 2) % 3];
  for (let from = 0, at = 0; from < vertices.length; from += 3, at += 4) {
    const alongU = vertices[from + axisU];
    const alongV = vertices[from + axisV];
    const centre = sign * vertices[from + axis] + u * alongU + v * alongV;
    const sum = half * (alongU + alongV);
    const difference = half * (alongU - alongV);
    scores[at] = centre - sum;
    scores[at + 1] = centre + difference;
    scores[at + 2] = centre - difference;
    scores[at + 3] = centre + sum;
  }
}

/** Where the scores of the best vertex at a corner begin. */
function winnerAt(scores: Float64Array, end: number, corner: number): number {
  let best = 0;
  for (let at = 4; at < end; at += 4) if (scores[at + corner] > scores[best + corner]) best = at;
  return best;
}

function beats(scores: Float64Array, a: number, b: number): boolean {
  return (
    scores[a] >= scores[b] &&
    scores[a + 1] >= scores[b + 1] &&
    scores[a + 2] >= scores[b + 2] &&
    scores[a + 3] >= scores[b + 3]
  );
}

/** Drops each vertex that one rival beats at all four corners of a square, and so everywhere in it. */
function contenders(vertices: Float64Array, square: Square, { scores, kept }: Scratch): Float64Array {
  scoreCorners(vertices, square, scores);
  const end = (vertices.length / 3) * 4;
  const [a, b, c, d] = [0, 1, 2, 3].map((corner) => winnerAt(scores, end, corner));
  let length = 0;
  for (let at = 0, from = 0; at < end; at += 4, from += 3) {
    const isRival = at === a || at === b || at === c || at === d;
    if (
      isRival ||
      !(beats(scores, a, at) || beats(scores, b, at) || beats(scores, c, at) || beats(scores, d, at))
    )
      for (let axis = 0; axis < 3; axis++) kept[length++] = vertices[from + axis];
  }
  return kept.slice(0, length);
}

function quarterOf({ face, u, v, depth }: Square, quarter: number): Square {
  const step = 2 ** -depth / 2;
  return { face, u: u + (quarter & 1 ? step : -step), v: v + (quarter & 2 ? step : -step), depth: depth + 1 };
}

/** Finds the exact farthest vertex in a direction while looking at about a dozen, however many there are. */
export class Hull {
  /**
   * Two numbers for each square, the cube's faces first: where the vertices that can win in it begin and end,
   * or else minus the place of its first quarter. It is flat because a robot's hulls far outgrow the cache.
   */
  private readonly squares: Int32Array;
  private readonly vertices: Float64Array;

  constructor(vertices: readonly number[]) {
    const all = new Float64Array(vertices);
    const scratch = { scores: new Float64Array((all.length / 3) * 4), kept: new Float64Array(all.length) };
    const queue = [0, 1, 2, 3, 4, 5].map((face): [Square, Float64Array] => [
      { face, u: 0, v: 0, depth: 0 },
      all,
    ]);
    const squares: number[] = [];
    const leaves: number[] = [];
    for (const [square, from] of queue) {
      const kept = from.length <= 3 * LEAF_VERTICES ? from : contenders(from, square, scratch);
      if (square.depth === MAX_DEPTH || kept.length <= 3 * LEAF_VERTICES) {
        squares.push(leaves.length, leaves.length + kept.length);
        for (let i = 0; i < kept.length; i++) leaves.push(kept[i]);
        continue;
      }
      squares.push(-2 * queue.length, 0);
      for (let quarter = 0; quarter < 4; quarter++) queue.push([quarterOf(square, quarter), kept]);
    }
    this.squares = new Int32Array(squares);
    this.vertices = new Float64Array(leaves);
  }

  support(direction: Vector, out: Vector): void {
    const { squares, vertices } = this;
    const leaf = this.leafFor(direction);
    let best = squares[leaf];
    let bestScore = -Infinity;
    for (let i = best, end = squares[leaf + 1]; i < end; i += 3) {
      const score =
        direction[0] * vertices[i] + direction[1] * vertices[i + 1] + direction[2] * vertices[i + 2];
      if (score > bestScore) {
        best = i;
        bestScore = score;
      }
    }
    for (let axis = 0; axis < 3; axis++) out[axis] = vertices[best + axis];
  }

  private leafFor(direction: Vector): number {
    const { squares } = this;
    let axis = Math.abs(direction[1]) > Math.abs(direction[0]) ? 1 : 0;
    if (Math.abs(direction[2]) > Math.abs(direction[axis])) axis = 2;
    let u = direction[(axis + 1) % 3] / Math.abs(direction[axis]);
    let v = direction[(axis + 2) % 3] / Math.abs(direction[axis]);
    let at = 4 * axis + (direction[axis] < 0 ? 2 : 0);
    while (squares[at] < 0) {
      at = -squares[at] + (u > 0 ? 2 : 0) + (v > 0 ? 4 : 0);
      u = 2 * u + (u > 0 ? -1 : 1);
      v = 2 * v + (v > 0 ? -1 : 1);
    }
    return at;
  }
}
