import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { SeriesName, Stretch } from "../../protocol.ts";
import { useIsDark, useSurface } from "../canvas.ts";
import { type Stroke, StrokeSample } from "../stroke.tsx";
import type { PanelProps } from "../view.ts";
import { type Drawing, drawingOf, type Edge } from "./drawing.ts";
import { BOUND, type Figure } from "./figures.ts";
import { Painter } from "./painter.ts";
import { plain, readout } from "./readout.ts";

interface PlotProps extends Pick<PanelProps, "range" | "cursorMs" | "setCursor"> {
  readonly figure: Figure;
  readonly stretch: Stretch;
  /** At the cursor. */
  readonly values: Partial<Record<SeriesName, number>>;
}

function Key(props: { stroke: Stroke; label: string; text: string; series: SeriesName }): JSX.Element {
  return (
    <span class="plot-key">
      <StrokeSample {...props.stroke} />
      {props.label && <span class="muted">{props.label}</span>}
      <span data-series={props.series}>{props.text}</span>
    </span>
  );
}

function EdgeLabel({
  edge,
  side,
  figure,
}: {
  edge: Edge;
  side: "above" | "below";
  figure: Figure;
}): JSX.Element {
  const arrow = side === "above" ? "↑ " : "↓ ";
  return (
    <span class={`plot-key plot-edge plot-${side}`}>
      {edge.isFar ? arrow : <StrokeSample {...BOUND} />}
      {figure.bound ? "bound" : "limit"} {plain(edge.value)} {figure.unit}
    </span>
  );
}

function Caption({ figure, values, stretch, setCursor, breachesMs }: PlotProps & Drawing): JSX.Element {
  const { title, traces, bound } = figure;

  return (
    <figcaption>
      <b>{title}</b>
      {traces.map(({ series, label, stroke }) => (
        <Key key={series} {...{ series, label, stroke }} text={readout(values[series], figure)} />
      ))}
      {bound && stretch.series[bound] && (
        <Key stroke={BOUND} label="bound" series={bound} text={readout(values[bound], figure)} />
      )}

      {breachesMs.length > 0 && (
        <button
          type="button"
          class="plot-breach"
          title="Go to the first"
          onClick={() => setCursor(breachesMs[0])}
        >
          ▼ past the {bound ? "bound" : "limit"}
        </button>
      )}
    </figcaption>
  );
}

/** A plot off screen waits until nothing has changed for this long. It is then there for a print of the page. */
const SETTLED_MS = 1000;

function Canvas({ figure, range, drawing }: PlotProps & { drawing: Drawing }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const painter = useRef<Painter | null>(null);
  const surface = useSurface(element);
  const isDark = useIsDark();
  useEffect(
    () => () => {
      painter.current?.close();
      painter.current = null;
    },
    [isDark],
  );
  useEffect(() => {
    const paint = (): void => {
      if (!element.current || surface.width === 0) return;
      painter.current ??= new Painter(element.current, figure);
      painter.current.paint(drawing, range, surface);
    };
    if (surface.isShown) return paint();
    const timer = setTimeout(paint, SETTLED_MS);
    return () => clearTimeout(timer);
  }, [drawing, range.fromMs, range.toMs, surface.isShown, surface.width, surface.height, isDark]);
  return <div class="plot-canvas" ref={element} />;
}

/** Lies over the canvas, so that moving the cursor paints nothing. */
function Overlay({ figure, range, cursorMs, setCursor, above, below }: PlotProps & Drawing): JSX.Element {
  const lengthMs = range.toMs - range.fromMs;
  const share = (cursorMs - range.fromMs) / lengthMs;
  const scrubTo = (area: Element, clientX: number): void => {
    const { left, width } = area.getBoundingClientRect();
    setCursor(range.fromMs + lengthMs * Math.min(1, Math.max(0, (clientX - left) / width)));
  };
  return (
    <div
      class="plot-area"
      onPointerDown={({ currentTarget, pointerId, pointerType, clientX }) => {
        currentTarget.setPointerCapture(pointerId);
        // A finger that lands here may only be scrolling the page.
        if (pointerType !== "touch") scrubTo(currentTarget, clientX);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) scrubTo(currentTarget, clientX);
      }}
      onPointerUp={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) scrubTo(currentTarget, clientX);
      }}
    >
      {above && <EdgeLabel edge={above} side="above" figure={figure} />}
      {below && <EdgeLabel edge={below} side="below" figure={figure} />}
      {share >= 0 && share <= 1 && <div class="plot-cursor" style={{ left: `${100 * share}%` }} />}
    </div>
  );
}

export function Plot(props: PlotProps): JSX.Element {
  const { figure, stretch } = props;
  const drawing = useMemo(() => drawingOf(figure, stretch), [figure, stretch]);
  return (
    <figure class={figure.floats ? "plot plot-tall" : "plot"} aria-label={figure.title}>
      <Caption {...props} {...drawing} />
      <div class="plot-body">
        <Canvas {...props} drawing={drawing} />
        <Overlay {...props} {...drawing} />
      </div>
    </figure>
  );
}
