import type { Vector } from "../vector.ts";

const LEAF_VERTICES = 12;
const MAX_DEPTH = 5;

/** A square of directions on one face of a cube: its four quarters, or the vertices that can win in it. */
interface Cell {
  readonly quarters: readonly Cell[] | null;
  readonly vertices: Float64Array;
}

/** Drops each vertex that one rival beats at all four corners of a square, and so everywhere in it. */
function contenders(vertices: Float64Array, face: number, u: number, v: number, half: number): Float64Array {
  const axis = face >> 1;
  const count = vertices.length / 3;
  const scores = new Float64Array(4 * count);
  const rivals = [0, 0, 0, 0];
  for (let i = 0; i < count; i++) {
    for (let corner = 0; corner < 4; corner++) {
      scores[4 * i + corner] =
        (face & 1 ? -1 : 1) * vertices[3 * i + axis] +
        (corner & 1 ? u + half : u - half) * vertices[3 * i + ((axis + 1) % 3)] +
        (corner & 2 ? v + half : v - half) * vertices[3 * i + ((axis + 2) % 3)];
      if (scores[4 * i + corner] > scores[4 * rivals[corner] + corner]) rivals[corner] = i;
    }
  }
  const beats = (a: number, b: number): boolean =>
    scores[a] >= scores[b] &&
    scores[a + 1] >= scores[b + 1] &&
    scores[a + 2] >= scores[b + 2] &&
    scores[a + 3] >= scores[b + 3];
  const kept: number[] = [];
  for (let i = 0; i < count; i++) {
    if (!rivals.includes(i) && rivals.some((rival) => beats(4 * rival, 4 * i))) continue;
    kept.push(vertices[3 * i], vertices[3 * i + 1], vertices[3 * i + 2]);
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
