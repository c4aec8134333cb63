import { type Box, type Layout, type Point, type Size, sizeOfText, titleOf } from "./graph.ts";

export interface EdgeLook {
  readonly tone: "taken" | "open" | "closed";
  readonly label: readonly string[];
}

export interface PlacedLabel extends Box, EdgeLook {
  readonly edge: string;
  /** The point of its edge that it speaks of. */
  readonly anchor: Point;
}

const STEP_PX = 10;
const MARGIN_PX = 4;
const GAPS_PX = [8, 24, 44, 70, 100, 150];
/** What a pixel of distance from the edge costs, in covered square pixels. */
const GAP_COST = 2;

function overlap(one: Box, other: Box): number {
  const width = Math.min(one.x + one.width, other.x + other.width) - Math.max(one.x, other.x);
  const height = Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y);
  return Math.max(0, width) * Math.max(0, height);
}

const withMargin = ({ x, y, width, height }: Box): Box => ({
  x: x - MARGIN_PX,
  y: y - MARGIN_PX,
  width: width + 2 * MARGIN_PX,
  height: height + 2 * MARGIN_PX,
});

const segmentsOf = (points: readonly Point[]): Box[] =>
  points.slice(1).map((to, index) => ({
    x: Math.min(to.x, points[index].x),
    y: Math.min(to.y, points[index].y),
    width: Math.abs(to.x - points[index].x),
    height: Math.abs(to.y - points[index].y),
  }));

function pointsAlong(points: readonly Point[]): Point[] {
  return points.slice(1).flatMap((to, index) => {
    const from = points[index];
    const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / STEP_PX);
    return Array.from({ length: count }, (_, step) => ({
      x: from.x + ((to.x - from.x) * (step + 0.5)) / count,
      y: from.y + ((to.y - from.y) * (step + 0.5)) / count,
    }));
  });
}

function boxesAround({ x, y }: Point, { width, height }: Size, gap: number): Box[] {
  return [
    { x: x + gap, y: y - height / 2, width, height },
    { x: x - gap - width, y: y - height / 2, width, height },
    { x: x - width / 2, y: y - gap - height, width, height },
    { x: x - width / 2, y: y + gap, width, height },
  ];
}

/** The clearest place by an edge, and of those the nearest to its first point. */
function bestPlace(points: readonly Point[], size: Size, covered: (box: Box) => number) {
  let best: { box: Box; anchor: Point; cost: number } | undefined;
  for (const [step, anchor] of pointsAlong(points).entries()) {
    for (const gap of GAPS_PX) {
      const distanceCost = gap * GAP_COST + step * STEP_PX;
      if (best && distanceCost >= best.cost) break;
      for (const box of boxesAround(anchor, size, gap)) {
        const cost = distanceCost + covered(box);
        if (!best || cost < best.cost) best = { box, anchor, cost };
      }
    }
  }
  return best;
}

/** Only a few edges have a label at a time, so the layout keeps no room for them and they take what is free. */
export function placeLabels(layout: Layout, frame: Box, looks: ReadonlyMap<string, EdgeLook>): PlacedLabel[] {
  const taken = [
    ...layout.nodes.map((node) => (node.shape === "group" ? titleOf(node) : node)),
    ...layout.edges.filter(({ id }) => looks.has(id)).flatMap(({ points }) => segmentsOf(points)),
  ].map(withMargin);
  const covered = (box: Box): number =>
    taken.reduce((sum, other) => sum + overlap(box, other), 4 * (overlap(box, box) - overlap(box, frame)));
  return [...looks].flatMap(([edge, look]) => {
    const points = layout.edges.find(({ id }) => id === edge)?.points;
    if (!points || look.label.length === 0) return [];
    // The eye is on the active state, where the last transition ends and the open ones begin.
    const fromActive = look.tone === "taken" ? points.toReversed() : points;
    const place = bestPlace(fromActive, sizeOfText(look.label, 5, 2), covered);
    if (!place) return [];
    taken.push(withMargin(place.box));
    return [{ ...look, ...place.box, anchor: place.anchor, edge }];
  });
}
