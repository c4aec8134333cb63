import type { TransitionPacket } from "../../../../actors/packets.ts";
import type { ChartDrawing, DrawnEdge, DrawnState } from "../../../charts/drawing.ts";
import { type Graph, type GraphEdge, type GraphNode, sizeOfText } from "./graph.ts";

export const ANY_STATE = "(any)";
export const ANY_STATE_TEXT = "any state";
const START_PX = 9;

export const parentOf = (path: string): string => path.split(".").slice(0, -1).join(".");
export const nameOf = (path: string): string => path.slice(path.lastIndexOf(".") + 1);

/** Whether the path is that state or lies in it. Every path lies in the chart's root, which is empty. */
export const isWithin = (path: string, state: string): boolean =>
  state === "" || path === state || path.startsWith(`${state}.`);

/** Transitions between the same two states share one arrow. */
export const arrowOf = ({ from, to }: Pick<DrawnEdge, "from" | "to">): string => `${from} → ${to}`;

function nodesOf(chart: ChartDrawing, { path, isInitial, isFinal }: DrawnState): GraphNode[] {
  const parent = parentOf(path);
  const isGroup = chart.states.some((state) => parentOf(state.path) === path);
  const shape = isGroup ? "group" : isFinal ? "final" : "box";
  const node: GraphNode = { id: path, parent, shape, ...sizeOfText([nameOf(path)], 16, 6) };
  const start: GraphNode = {
    id: `(start) ${path}`,
    parent,
    shape: "start",
    width: START_PX,
    height: START_PX,
  };
  return isInitial ? [start, node] : [node];
}

function startEdgeOf({ path }: DrawnState): GraphEdge {
  const ends = { from: `(start) ${path}`, to: path };
  return { id: arrowOf(ends), ...ends, isBackward: false };
}

/** States are read in the order in which the chart declares them. */
export function graphOf(chart: ChartDrawing): Graph {
  const rankOf = (path: string): number => chart.states.findIndex((state) => state.path === path);
  const arrows = [...new Map(chart.edges.map((edge) => [arrowOf(edge), edge]))];
  const any: GraphNode = { id: ANY_STATE, parent: "", shape: "any", ...sizeOfText([ANY_STATE_TEXT], 12, 4) };
  return {
    // Fallback's responses are many and side by side, so they make the better column.
    direction: chart.name === "fallback" ? "RIGHT" : "DOWN",
    nodes: [
      ...chart.states.flatMap((state) => nodesOf(chart, state)),
      ...(chart.edges.some(({ from }) => from === "") ? [any] : []),
    ],
    edges: [
      ...chart.states.filter(({ isInitial }) => isInitial).map(startEdgeOf),
      ...arrows.map(([id, { from, to }]) => ({
        id,
        from: from || ANY_STATE,
        to,
        isBackward: rankOf(to) < rankOf(from) && !isWithin(from, to),
      })),
    ],
  };
}

/** The edge that a transition set out on. Eventless ones may have carried it past that edge's target. */
export function edgeTaken(chart: ChartDrawing, last: TransitionPacket): DrawnEdge | undefined {
  const arrives = ({ to }: DrawnEdge): boolean => isWithin(last.toPath, to);
  const hasGuard = ({ guard }: DrawnEdge): boolean => guard === (last.guard?.split(" then ")[0] ?? null);
  const open = chart.edges
    .filter(({ from, event }) => isWithin(last.fromPath, from) && [last.event, ""].includes(event))
    .toSorted((one, other) => other.from.length - one.from.length);
  const heard = open.filter(({ event }) => event === last.event);
  return (
    open.find((edge) => arrives(edge) && hasGuard(edge)) ??
    open.find(arrives) ??
    heard.find(hasGuard) ??
    heard[0]
  );
}

/** A state's own ways out, then those of its parents. The chart's own are drawn from "any state". */
export function edgesLeaving(chart: ChartDrawing, path: string): DrawnEdge[] {
  return chart.edges
    .filter(({ from }) => from !== "" && isWithin(path, from))
    .toSorted((one, other) => other.from.length - one.from.length);
}
