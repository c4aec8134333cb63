import type { Vector } from "../vector.ts";

const LEAF_VERTICES = 12;
const MAX_DEPTH = 5;

/** A square of directions on one face of a cube: its four quarters, or the vertices that can win in it. */
interface Cell {
  readonly quarters: readonly Cell[] | null;
  readonly vertices: Float64Array;
}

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

const NO_VERTICES = new Float64Array(0);

function cellOf(from: Float64Array, square: Square, scratch: Scratch): Cell {
  const { face, u, v, depth } = square;
  const vertices = from.length <= 3 * LEAF_VERTICES ? from : contenders(from, square, scratch);
  if (depth === MAX_DEPTH || vertices.length <= 3 * LEAF_VERTICES) return { quarters: null, vertices };
  const step = 2 ** -depth / 2;
  const quarters = [0, 1, 2, 3].map((quarter) =>
    cellOf(
      vertices,
      { face, u: u + (quarter & 1 ? step : -step), v: v + (quarter & 2 ? step : -step), depth: depth + 1 },
      scratch,
    ),
  );
  return { quarters, vertices: NO_VERTICES };
}

/** Finds the exact farthest vertex in a direction while looking at about a dozen, however many there are. */
export class Hull {
  private readonly faces: readonly Cell[];

  constructor(vertices: readonly number[]) {
    const all = new Float64Array(vertices);
    const scratch = { scores: new Float64Array((all.length / 3) * 4), kept: new Float64Array(all.length) };
    this.faces = [0, 1, 2, 3, 4, 5].map((face) => cellOf(all, { face, u: 0, v: 0, depth: 0 }, scratch));
  }

  support(direction: Vector, out: Vector): void {
    const { vertices } = this.cellFor(direction);
    let best = 0;
    let bestScore = -Infinity;
    for (let i = 0; i < vertices.length; i += 3) {
      const score =
        direction[0] * vertices[i] + direction[1] * vertices[i + 1] + direction[2] * vertices[i + 2];
      if (score > bestScore) {
        best = i;
        bestScore = score;
      }
    }
    for (let axis = 0; axis < 3; axis++) out[axis] = vertices[best + axis];
  }

  private cellFor(direction: Vector): Cell {
    let axis = Math.abs(direction[1]) > Math.abs(direction[0]) ? 1 : 0;
    if (Math.abs(direction[2]) > Math.abs(direction[axis])) axis = 2;
    let u = direction[(axis + 1) % 3] / Math.abs(direction[axis]);
    let v = direction[(axis + 2) % 3] / Math.abs(direction[axis]);
    let cell = this.faces[2 * axis + (direction[axis] < 0 ? 1 : 0)];
    while (cell.quarters) {
      cell = cell.quarters[(u > 0 ? 1 : 0) + (v > 0 ? 2 : 0)];
      u = 2 * u + (u > 0 ? -1 : 1);
      v = 2 * v + (v > 0 ? -1 : 1);
    }
    return cell;
  }
}
