import ELK, { type ElkNode } from "elkjs/lib/elk-api.js";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import { GROUP_TITLE_PX, type Graph, type GraphEdge, type Layout } from "./graph.ts";

const elk = new ELK({ workerUrl });

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  "elk.layered.spacing.nodeNodeBetweenLayers": "24",
  "elk.layered.spacing.edgeNodeBetweenLayers": "12",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "6",
  "elk.spacing.nodeNode": "16",
  "elk.spacing.edgeNode": "10",
  "elk.spacing.edgeEdge": "6",
  "elk.spacing.nodeSelfLoop": "12",
};

/** This many like edges at one node share a port, and so run as one bundle. */
const BUNDLE_EDGES = 5;

function portOf(graph: Graph, edge: GraphEdge, end: "from" | "to"): string {
  const alike = graph.edges.filter(
    (other) => other[end] === edge[end] && other.isBackward === edge.isBackward,
  );
  return `${end} ${(alike.length >= BUNDLE_EDGES ? alike[0] : edge).id}`;
}

function portsOf(graph: Graph, node: string): { id: string }[] {
  const ids = graph.edges.flatMap((edge) =>
    (["from", "to"] as const).filter((end) => edge[end] === node).map((end) => portOf(graph, edge, end)),
  );
  return [...new Set(ids)].map((id) => ({ id }));
}

function childrenOf(graph: Graph, parent: string): ElkNode[] {
  return graph.nodes
    .filter((node) => node.parent === parent)
    .map(({ id, shape, width, height }) => ({
      id,
      width,
      height,
      ports: portsOf(graph, id),
      ...(shape === "group" && {
        children: childrenOf(graph, id),
        layoutOptions: {
          "elk.padding": `[top=${GROUP_TITLE_PX + 4},left=12,bottom=10,right=12]`,
          "elk.nodeSize.constraints": "MINIMUM_SIZE",
          // ELK turns a group's least size along with the direction.
          "elk.nodeSize.minimum":
            graph.direction === "DOWN" ? `(${height},${width})` : `(${width},${height})`,
        },
      }),
    }));
}

const descendantsOf = ({ children = [] }: ElkNode): ElkNode[] =>
  children.flatMap((child) => [child, ...descendantsOf(child)]);

/** Runs in a worker, so that a dense chart never holds up the cursor. */
export async function layOut(graph: Graph): Promise<Layout> {
  const root: ElkNode = await elk.layout<ElkNode>(
    {
      id: "(root)",
      layoutOptions: {
        "elk.direction": graph.direction,
        "elk.hierarchyHandling": "INCLUDE_CHILDREN",
        "elk.padding": "[top=16,left=16,bottom=16,right=16]",
      },
      children: childrenOf(graph, ""),
      edges: graph.edges.map((edge) => ({
        id: edge.id,
        sources: [portOf(graph, edge, edge.isBackward ? "to" : "from")],
        targets: [portOf(graph, edge, edge.isBackward ? "from" : "to")],
      })),
    },
    { layoutOptions: OPTIONS },
  );
  const boxes = new Map(descendantsOf(root).map((box) => [box.id, box]));
  const routes = new Map(root.edges?.map(({ id, sections }) => [id, sections ?? []]));
  return {
    width: root.width ?? 0,
    height: root.height ?? 0,
    nodes: graph.nodes.map((node) => {
      const { x = 0, y = 0, width = 0, height = 0 } = boxes.get(node.id) ?? {};
      return { ...node, x, y, width, height };
    }),
    edges: graph.edges.map((edge) => {
      const points = (routes.get(edge.id) ?? []).flatMap(({ startPoint, bendPoints = [], endPoint }) => [
        startPoint,
        ...bendPoints,
        endPoint,
      ]);
      return { ...edge, points: edge.isBackward ? points.toReversed() : points };
    }),
  };
}
