import type { JSX } from "preact";
import { type Box, type Layout, LINE_PX, type Point, titleOf } from "./graph.ts";
import type { EdgeLook, PlacedLabel } from "./place-labels.ts";

export interface NodeLook {
  readonly lines: readonly string[];
  readonly description: string;
  readonly tone: "plain" | "active" | "good" | "warn" | "bad";
  readonly isChosen?: boolean;
}

function Lines({ box, lines }: { box: Box; lines: readonly string[] }): JSX.Element {
  const firstY = box.y + (box.height - (lines.length - 1) * LINE_PX) / 2;
  return (
    <text>
      {lines.map((line, index) => (
        <tspan key={index} x={box.x + box.width / 2} y={firstY + index * LINE_PX}>
          {line}
        </tspan>
      ))}
    </text>
  );
}

function Outline({ box, inset = 0, radius = 6 }: { box: Box; inset?: number; radius?: number }): JSX.Element {
  const { x, y, width, height } = box;
  return (
    <rect x={x + inset} y={y + inset} width={width - 2 * inset} height={height - 2 * inset} rx={radius} />
  );
}

interface NodeProps {
  readonly node: Layout["nodes"][number];
  readonly look: NodeLook;
  readonly onChoose?: (id: string) => void;
}

export function NodeShape({ node, look, onChoose }: NodeProps): JSX.Element {
  const { id, shape, x, y, width, height } = node;
  if (shape === "start")
    return <circle class="graph-start" cx={x + width / 2} cy={y + height / 2} r={width / 2} />;
  return (
    <g
      class="graph-node"
      data-node={id}
      data-shape={shape}
      data-tone={look.tone}
      data-chosen={look.isChosen || undefined}
      onPointerUp={() => onChoose?.(id)}
    >
      <title>{look.description}</title>
      <Outline box={node} radius={shape === "any" ? height / 2 : 6} />
      {shape === "final" && <Outline box={node} inset={3} radius={4} />}
      {shape !== "group" && <Lines box={node} lines={look.lines} />}
    </g>
  );
}

/** Drawn after the edges, so that none strikes it through. */
export function GroupTitle({ node, look }: NodeProps): JSX.Element {
  return (
    <g class="graph-title" data-tone={look.tone}>
      <Lines box={titleOf(node)} lines={look.lines} />
    </g>
  );
}

function arrowHead(from: Point, to: Point, lengthPx: number): string {
  const angle = Math.atan2(from.y - to.y, from.x - to.x);
  const barb = (turn: number): string =>
    `${to.x + lengthPx * Math.cos(angle + turn)},${to.y + lengthPx * Math.sin(angle + turn)}`;
  return `${to.x},${to.y} ${barb(0.45)} ${barb(-0.45)}`;
}

interface EdgeProps {
  readonly edge: Layout["edges"][number];
  readonly tone?: EdgeLook["tone"];
}

export function EdgeShape({ edge: { id, points }, tone }: EdgeProps): JSX.Element {
  const [beforeEnd, end] = points.slice(-2);
  return (
    <g class="graph-edge" data-edge={id} data-tone={tone}>
      <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />
      {end && <polygon points={arrowHead(beforeEnd, end, tone === "taken" ? 9 : 7)} />}
    </g>
  );
}

export function LabelShape({ label }: { label: PlacedLabel }): JSX.Element {
  const { anchor, x, y, width, height } = label;
  return (
    <g class="graph-label" data-tone={label.tone}>
      <line x1={anchor.x} y1={anchor.y} x2={x + width / 2} y2={y + height / 2} />
      <circle cx={anchor.x} cy={anchor.y} r={2.5} />
      <Outline box={label} radius={3} />
      <Lines box={label} lines={label.label} />
    </g>
  );
}
