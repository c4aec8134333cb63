import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Box, Graph, Layout, Size } from "./graph.ts";
import { type EdgeLook, placeLabels } from "./place-labels.ts";
import { EdgeShape, GroupTitle, LabelShape, type NodeLook, NodeShape } from "./shapes.tsx";
import { useLayout } from "./use-layout.ts";
import "./graphs.css";

interface DiagramProps {
  readonly graph: Graph;
  /** For those who cannot see it. */
  readonly summary: string;
  readonly lookOf: (node: string) => NodeLook;
  /** Edges that are left out fade. The first have the first pick of the room for labels. */
  readonly edgeLooks: ReadonlyMap<string, EdgeLook>;
  /** The node to keep in view. */
  readonly follows?: string;
  readonly onChoose?: (node: string) => void;
}

/** Text gets too small below this, so a larger diagram scrolls. */
const READABLE_SCALE = 0.85;

function useSize(): [Size, { current: HTMLElement | null }] {
  const element = useRef<HTMLElement>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [size, element];
}

/** The layout, centred in all the room that the view has at this scale. */
function frameOf(layout: Layout, view: Size, scale: number): Box {
  const width = Math.max(layout.width, Math.floor(view.width) / scale);
  const height = Math.max(layout.height, Math.floor(view.height) / scale);
  return { x: (layout.width - width) / 2, y: (layout.height - height) / 2, width, height };
}

function Drawing(props: DiagramProps & { layout: Layout; frame: Box; scale: number }): JSX.Element {
  const { layout, frame, scale, edgeLooks } = props;
  const labels = useMemo(
    () => placeLabels(layout, frame, edgeLooks),
    [layout, frame.width, frame.height, edgeLooks],
  );
  const order = [...edgeLooks.keys()].toReversed();
  const edges = layout.edges.toSorted((one, other) => order.indexOf(one.id) - order.indexOf(other.id));
  return (
    <svg
      role="img"
      aria-label={props.summary}
      viewBox={`${frame.x} ${frame.y} ${frame.width} ${frame.height}`}
      width={Math.floor(frame.width * scale)}
      height={Math.floor(frame.height * scale)}
    >
      {layout.nodes.map((node) => (
        <NodeShape key={node.id} node={node} look={props.lookOf(node.id)} onChoose={props.onChoose} />
      ))}
      {edges.map((edge) => (
        <EdgeShape key={edge.id} edge={edge} tone={edgeLooks.get(edge.id)?.tone} />
      ))}
      {layout.nodes
        .filter(({ shape }) => shape === "group")
        .map((node) => (
          <GroupTitle key={node.id} node={node} look={props.lookOf(node.id)} />
        ))}
      {labels.map((label) => (
        <LabelShape key={label.edge} label={label} />
      ))}
    </svg>
  );
}

function View(props: DiagramProps & { layout: Layout }): JSX.Element {
  const { layout, follows } = props;
  const [view, scroller] = useSize();
  const [isWhole, setWhole] = useState(false);
  const wholeScale = Math.min(1, view.width / layout.width, view.height / layout.height);
  const widthScale = Math.min(1, view.width / layout.width);
  const fits = wholeScale >= READABLE_SCALE;
  const scale = isWhole || fits ? wholeScale : Math.max(READABLE_SCALE, widthScale);
  const frame = frameOf(layout, view, scale);
  useLayoutEffect(() => {
    const node = layout.nodes.find(({ id }) => id === follows);
    if (!node) return;
    scroller.current?.scrollTo(
      (node.x + node.width / 2 - frame.x) * scale - view.width / 2,
      (node.y + node.height / 2 - frame.y) * scale - view.height / 2,
    );
  }, [layout, follows, scale, view]);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <section class="graph-view" ref={scroller} tabIndex={0} aria-label="Diagram">
        {view.width > 0 && <Drawing {...props} frame={frame} scale={scale} />}
      </section>
      {!fits && (
        <button type="button" class="graph-zoom" onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Zoom in" : "Show all"}
        </button>
      )}
    </>
  );
}

export function Diagram(props: DiagramProps): JSX.Element {
  const layout = useLayout(props.graph);
  return (
    <div class="graph-diagram" aria-busy={layout === null}>
      {layout === null && <p class="graph-note">Laying out…</p>}
      {layout instanceof Error && <p class="graph-note">This could not be laid out: {layout.message}</p>}
      {layout && !(layout instanceof Error) && <View {...props} layout={layout} />}
    </div>
  );
}
