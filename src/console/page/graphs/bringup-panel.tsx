import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { BringupNode } from "../../protocol.ts";
import type { PanelProps } from "../view.ts";
import { arrowOf } from "./chart-graph.ts";
import { Diagram } from "./diagram.tsx";
import { type Graph, sizeOfText } from "./graph.ts";
import type { EdgeLook } from "./place-labels.ts";
import type { NodeLook } from "./shapes.tsx";
import { TimeLink } from "./time-link.tsx";

/** Each tone has its own mark, so that none depends on colour. */
const MARKS = { good: "✓", warn: "↻", bad: "✕", plain: "○", active: "●" } as const;
const TONES: Readonly<Record<string, NodeLook["tone"]>> = {
  READY: "good",
  DONE: "good",
  RECYCLING: "warn",
  BACKING_OFF: "warn",
  FAILING: "bad",
  FAILED: "bad",
};
const toneOf = (state: string): NodeLook["tone"] => TONES[state] ?? "plain";
const marked = (state: string): string => `${MARKS[toneOf(state)]} ${state}`;
const linesOf = ({ name, role }: BringupNode, state: string): string[] => [name, role, marked(state)];

function graphOf(nodes: readonly BringupNode[]): Graph {
  return {
    direction: "DOWN",
    nodes: nodes.map((node) => ({
      id: node.name,
      parent: "",
      shape: "box",
      ...sizeOfText(linesOf(node, "BACKING_OFF"), 6, 5),
    })),
    edges: nodes.flatMap(({ name: to, needs }) =>
      needs.map((from) => ({ id: arrowOf({ from, to }), from, to, isBackward: false })),
    ),
  };
}

/** Each failure, and each step of the way back to ready. */
function upsetsOf({
  name,
  transitions,
}: BringupNode): (BringupNode["transitions"][number] & { name: string })[] {
  let isDown = false;
  return transitions.flatMap((transition) => {
    const tone = toneOf(transition.to);
    const isTold = tone === "good" ? isDown : tone !== "plain";
    if (tone !== "plain") isDown = tone !== "good";
    return isTold ? [{ ...transition, name }] : [];
  });
}

/** The nodes that a failure takes along may be noted just before it, but the cause is to be read first. */
const CAUSE_LEAD_MS = 5;
const rankOf = ({ t, to }: { t: number; to: string }): number => (to === "FAILING" ? t - CAUSE_LEAD_MS : t);

export function BringupPanel(panel: PanelProps): JSX.Element {
  const nodes = panel.status.bringup ?? [];
  const graph = useMemo(() => graphOf(nodes), [nodes]);
  const present = new Map(
    nodes.map((node) => {
      const { to = "WAITING", why = "" } = node.transitions.findLast(({ t }) => t <= panel.cursorMs) ?? {};
      const look: NodeLook = { lines: linesOf(node, to), description: why, tone: toneOf(to) };
      return [node.name, look];
    }),
  );
  const edgeLooks = new Map<string, EdgeLook>(
    graph.edges.map(({ id, from }) => [
      id,
      { tone: present.get(from)?.tone === "good" ? "open" : "closed", label: [] },
    ]),
  );
  const upsets = nodes.flatMap(upsetsOf).toSorted((one, other) => rankOf(one) - rankOf(other));
  return (
    <div class="graph-panel">
      <div class="graph-bringup">
        <Diagram
          graph={graph}
          summary={[...present.values()].map(({ lines }) => lines.join(" ")).join(", ")}
          lookOf={(name) => present.get(name) as NodeLook}
          edgeLooks={edgeLooks}
        />
        <div class="graph-details">
          <p class="graph-muted">
            An arrow leads to the node that needs it, and is dashed while its evidence is missing.
          </p>
          {upsets.length === 0 && <p>No node has failed or restarted.</p>}
          <ol class="graph-upsets" aria-label="Failures and restarts">
            {upsets.map(({ t, name, to, why }, index) => (
              <li key={index} data-tone={toneOf(to)}>
                <TimeLink t={t} panel={panel} /> <b>{name}</b> <span class="graph-state">{marked(to)}</span>{" "}
                <span class="graph-muted">{why}</span>
              </li>
            ))}
          </ol>
        </div>
      </div>
    </div>
  );
}
