import type { Random } from "../random.ts";
import type { Work } from "../work.ts";

/** Where a search may go. */
export interface Space {
  sample(): Float64Array;
  isFree(from: Float64Array, to: Float64Array): Work<boolean>;
}

interface Node {
  readonly q: Float64Array;
  readonly parent: Node | null;
}

const EDGE_RAD = 0.5;
const MAX_EDGES = 3000;
const SHORTCUTS = 40;
/** A shortcut that saves less than this is not worth its corners. */
const LEAST_SAVING_RAD = 0.05;
const NODES_PER_UNIT = 50;

function distanceBetween(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let joint = 0; joint < a.length; joint++) sum += (a[joint] - b[joint]) ** 2;
  return Math.sqrt(sum);
}

function between(a: Float64Array, b: Float64Array, share: number): Float64Array {
  return a.map((value, joint) => value + share * (b[joint] - value));
}

function* nearestIn(tree: readonly Node[], q: Float64Array): Work<Node> {
  let best = tree[0];
  let bestRad = Infinity;
  for (const node of tree) {
    const distanceRad = distanceBetween(node.q, q);
    if (distanceRad < bestRad) [best, bestRad] = [node, distanceRad];
  }
  yield tree.length / NODES_PER_UNIT;
  return best;
}

function pathToRoot(node: Node): Float64Array[] {
  const path: Float64Array[] = [];
  for (let at: Node | null = node; at; at = at.parent) path.push(at.q);
  return path;
}

/** Kuffner and LaValle's RRT-Connect, to any of `goals`. Null once it has tried its number of edges. */
export function* connect(
  space: Space,
  from: Float64Array,
  goals: readonly Float64Array[],
): Work<Float64Array[] | null> {
  const trees: Node[][] = [[from], goals].map((roots) => roots.map((q) => ({ q, parent: null })));
  let edges = 0;
  function* extend(tree: Node[], parent: Node, target: Float64Array): Work<Node | null> {
    const distanceRad = distanceBetween(parent.q, target);
    const node = {
      q: distanceRad <= EDGE_RAD ? target : between(parent.q, target, EDGE_RAD / distanceRad),
      parent,
    };
    if (++edges > MAX_EDGES || !(yield* space.isFree(parent.q, node.q))) return null;
    tree.push(node);
    return node;
  }
  for (let turn = 0; edges < MAX_EDGES; turn = 1 - turn) {
    const target = space.sample();
    const grown = yield* extend(trees[turn], yield* nearestIn(trees[turn], target), target);
    if (!grown) continue;
    let met: Node | null = yield* nearestIn(trees[1 - turn], grown.q);
    while (met && met.q !== grown.q) met = yield* extend(trees[1 - turn], met, grown.q);
    if (!met) continue;
    const [outward, inward] = turn === 0 ? [grown, met] : [met, grown];
    return [...pathToRoot(outward).reverse(), ...pathToRoot(inward).slice(1)];
  }
  return null;
}

/** From each corner, goes straight to the last one in sight. */
function* skipCorners(space: Space, path: readonly Float64Array[]): Work<Float64Array[]> {
  const kept = [path[0]];
  for (let at = 0; at < path.length - 1; ) {
    let next = path.length - 1;
    while (next > at + 1 && !(yield* space.isFree(path[at], path[next]))) next--;
    kept.push(path[next]);
    at = next;
  }
  return kept;
}

/** Drops corners that are not needed, and cuts across the others. */
export function* shorten(space: Space, path: readonly Float64Array[], random: Random): Work<Float64Array[]> {
  const corners = yield* skipCorners(space, path);
  for (let attempt = 0; attempt < SHORTCUTS && corners.length > 2; attempt++) {
    const at = Math.floor(random.uniform(1, corners.length - 1));
    const corner = corners[at];
    const before = between(corner, corners[at - 1], random.uniform());
    const after = between(corner, corners[at + 1], random.uniform());
    const savingRad =
      distanceBetween(before, corner) + distanceBetween(corner, after) - distanceBetween(before, after);
    if (savingRad > LEAST_SAVING_RAD && (yield* space.isFree(before, after)))
      corners.splice(at, 1, before, after);
  }
  return yield* skipCorners(space, corners);
}
