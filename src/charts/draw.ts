import type { AnyStateMachine, AnyStateNode } from "xstate";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Skill } from "../../actors/cell/resolve-skill.ts";
import { chartsOf } from "../../actors/core.ts";
import type { ChartName } from "../../machines/routing.ts";
import { guardName, nodesOf, transitionsOf } from "../../machines/structure.ts";
import type { ChartDrawing, DrawnEdge, DrawnState } from "./drawing.ts";

const pathOf = (node: AnyStateNode): string => node.path.join(".");
const firstChildOf = (node: AnyStateNode): AnyStateNode | undefined => node.initial.target[0];

function firstLeafOf(node: AnyStateNode): AnyStateNode {
  const child = firstChildOf(node);
  return child ? firstLeafOf(child) : node;
}

function drawState(node: AnyStateNode): DrawnState {
  return {
    path: pathOf(node),
    description: node.description ?? "",
    isInitial: node.parent !== undefined && firstChildOf(node.parent) === node,
    isFinal: node.type === "final",
  };
}

function edgesFrom(node: AnyStateNode): DrawnEdge[] {
  return transitionsOf(node).flatMap((transition) =>
    (transition.target ?? []).map((target) => ({
      from: pathOf(node),
      to: pathOf(target),
      event: transition.eventType,
      guard: guardName(transition),
    })),
  );
}

export function drawChart({ id, root }: AnyStateMachine): ChartDrawing {
  const nodes = nodesOf(root);
  return {
    name: id,
    description: root.description ?? "",
    initial: pathOf(firstLeafOf(root)),
    states: nodes.slice(1).map(drawState),
    edges: nodes.flatMap(edgesFrom),
  };
}

/** The charts of a run. `skill` is from `skillToRun`, so that it has the cards of any episodes. */
export function drawCharts(cell: Cell, skill: Skill): Record<ChartName, ChartDrawing> {
  const drawn = Object.entries(chartsOf(cell, skill)).map(([name, { logic }]) => [name, drawChart(logic)]);
  return Object.fromEntries(drawn);
}
