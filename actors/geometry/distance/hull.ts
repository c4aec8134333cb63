import type { Vector } from "../vector.ts";

const LEAF_VERTICES = 12;
const MAX_DEPTH = 5;

/** A square of directions on one face of a cube: its four quarters, or the vertices that can win in it. */
interface Cell {
  readonly quarters: readonly Cell[] | null;
  readonly vertices: Float64Array;
}

/** Each vertex's score at the four corners of a square of directions. */
function cornerScores(vertices: Float64Array, face: number, u: number, v: number, half: number): number[] {
  const [axis, sign] = [face >> 1, face & 1 ? -1 : 1];
  const scores: number[] = [];
  for (let at = 0; at < vertices.length; at += 3) {
    const alongU = vertices[at + ((axis + 1) % 3)];
    const alongV = vertices[at + ((axis + 2) % 3)];
    const centre = sign * vertices[at + axis] + u * alongU + v * alongV;
    const [sum, difference] = [half * (alongU + alongV), half * (alongU - alongV)];
    scores.push(centre - sum, centre + difference, centre - difference, centre + sum);
  }
  return scores;
}

function beats(scores: readonly number[], a: number, b: number): boolean {
  return (
    scores[a] >= scores[b] &&
    scores[a + 1] >= scores[b + 1] &&
    scores[a + 2] >= scores[b + 2] &&
    scores[a + 3] >= scores[b + 3]
  );
}

/** Drops each vertex that one rival beats at all four corners of a square, and so everywhere in it. */
function contenders(vertices: Float64Array, face: number, u: number, v: number, half: number): Float64Array {
  const scores = cornerScores(vertices, face, u, v, half);
  const rivals = [0, 0, 0, 0];
  for (let at = 0; at < scores.length; at++) {
    const corner = at & 3;
    if (scores[at] > scores[rivals[corner] + corner]) rivals[corner] = at - corner;
  }
  const [a, b, c, d] = rivals;
  const kept: number[] = [];
  for (let at = 0, from = 0; at < scores.length; at += 4, from += 3) {
    const isRival = at === a || at === b || at === c || at === d;
    if (
      isRival ||
      !(beats(scores, a, at) || beats(scores, b, at) || beats(scores, c, at) || beats(scores, d, at))
    )
      kept.push(vertices[from], vertices[from + 1], vertices[from + 2]);
  }
  return new Float64Array(kept);
}

const NO_VERTICES = new Float64Array(0);

function cellOf(from: Float64Array, face: number, u: number, v: number, depth: number): Cell {
  const half = 2 ** -depth;
  const vertices = from.length <= 3 * LEAF_VERTICES ? from : contenders(from, face, u, v, half);
  if (depth === MAX_DEPTH || vertices.length <= 3 * LEAF_VERTICES) return { quarters: null, vertices };
  const quarters = [0, 1, 2, 3].map((quarter) =>
    cellOf(
      vertices,
      face,
      u + (quarter & 1 ? half : -half) / 2,
      v + (quarter & 2 ? half : -half) / 2,
      depth + 1,
    ),
  );
  return { quarters, vertices: NO_VERTICES };
}

/** Finds the exact farthest vertex in a direction while looking at about a dozen, however many there are. */
export class Hull {
  private readonly faces: readonly Cell[];

  constructor(vertices: readonly number[]) {
    const all = new Float64Array(vertices);
    this.faces = [0, 1, 2, 3, 4, 5].map((face) => cellOf(all, face, 0, 0, 0));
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
