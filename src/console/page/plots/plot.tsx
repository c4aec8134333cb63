import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { SeriesName, Stretch } from "../../protocol.ts";
import { useIsDark, useSurface } from "../canvas.ts";
import { type Stroke, StrokeSample } from "../stroke.tsx";
import type { PanelProps } from "../view.ts";
import { type Drawing, drawingOf } from "./drawing.ts";
import { BOUND, type Figure } from "./figures.ts";
import { Painter } from "./painter.ts";
import { plain, readout } from "./readout.ts";

interface PlotProps extends Pick<PanelProps, "range" | "cursorMs" | "setCursor"> {
  readonly figure: Figure;
  readonly stretch: Stretch;
  /** At the cursor. */
  readonly values: Partial<Record<SeriesName, number>>;
}

function Key(props: { stroke: Stroke; label: string; text: string; series?: SeriesName }): JSX.Element {
  return (
    <span class="plot-key">
      <StrokeSample {...props.stroke} />
      {props.label && <span class="muted">{props.label}</span>}
      <span data-series={props.series}>{props.text}</span>
    </span>
  );
}

function limitsText({ lower = null, upper = null, unit }: Figure): string | null {
  if (lower === null || upper === null) return null;
  return lower === -upper ? `±${plain(upper)} ${unit}` : `${plain(lower)} to ${plain(upper)} ${unit}`;
}

function Caption({ figure, values, stretch, setCursor, breachesMs }: PlotProps & Drawing): JSX.Element {
  const { title, traces, bound } = figure;
  const limits = limitsText(figure);
  return (
    <figcaption>
      <b>{title}</b>
      {traces.map(({ series, label, stroke }) => (
        <Key key={series} {...{ series, label, stroke }} text={readout(values[series], figure)} />
      ))}
      {bound && stretch.series[bound] && (
        <Key stroke={BOUND} label="bound" series={bound} text={readout(values[bound], figure)} />
      )}
      {limits && <Key stroke={BOUND} label="limits" text={limits} />}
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
    if (!surface.isShown || !element.current) return;
    painter.current ??= new Painter(element.current, figure);
    painter.current.paint(drawing, range, surface);
  }, [drawing, range.fromMs, range.toMs, surface.isShown, surface.width, surface.height, isDark]);
  return <div class="plot-canvas" ref={element} />;
}

/** Lies over the canvas, so that moving the cursor paints nothing. */
function Overlay({
  figure,
  range,
  cursorMs,
  setCursor,
  farAbove,
  farBelow,
}: PlotProps & Drawing): JSX.Element {
  const lengthMs = range.toMs - range.fromMs;
  const share = (cursorMs - range.fromMs) / lengthMs;
  const scrubTo = (area: Element, clientX: number): void => {
    const { left, width } = area.getBoundingClientRect();
    setCursor(range.fromMs + lengthMs * Math.min(1, Math.max(0, (clientX - left) / width)));
  };
  const far = (value: number): string => `${figure.bound ? "bound" : "limit"} ${plain(value)} ${figure.unit}`;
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
      {farAbove !== null && <span class="plot-far plot-above">↑ {far(farAbove)}</span>}
      {farBelow !== null && <span class="plot-far plot-below">↓ {far(farBelow)}</span>}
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
