import "./timeline.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { percent } from "../format.ts";
import type { Controls } from "../shell/keys.ts";
import { PanelLinks } from "../shell/panel.tsx";
import { contains, shareOf } from "../shell/ranges.ts";
import { VERDICT_GLYPHS } from "../shell/verdicts.ts";
import type { PanelProps } from "../view.ts";
import { useGestures } from "./gestures.ts";
import { chunkMarks, reasonMarks } from "./mark-layout.ts";
import { Marks } from "./marks.tsx";
import { Overview } from "./overview.tsx";
import { Ruler } from "./ruler.tsx";
import { Spans } from "./spans.tsx";
import { Toolbar } from "./toolbar.tsx";

function Lane({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div class={`lane lane-${name.toLowerCase()}`}>
      <span class="lane-name">{name}</span>
      {children}
    </div>
  );
}

function Legend({ omitted, children }: { omitted: number; children: ComponentChildren }) {
  return (
    <div class="timeline-legend muted">
      <span>
        <span class="swatch none" /> NONE
      </span>
      {Object.entries(VERDICT_GLYPHS).map(([verdict, glyph]) => (
        <span key={verdict}>
          <span class={`verdict ${verdict}`}>{glyph}</span> {verdict}
        </span>
      ))}
      <span>
        <span class="verdict rejected">▲</span> stop
      </span>
      <span>◇ note</span>
      {omitted > 0 && <strong>{omitted} more do not fit: zoom in</strong>}
      {children}
    </div>
  );
}

export function Timeline({ view, controls, note }: { view: PanelProps; controls: Controls; note: string }) {
  const { stretch, range, cursorMs, status, setCursor } = view;
  const field = useRef<HTMLDivElement>(null);
  const [widthPx, setWidthPx] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidthPx(entry.contentRect.width));
    observer.observe(field.current as Element);
    return () => observer.disconnect();
  }, []);
  const gestures = useGestures(controls.cursor, field);
  const axis = { range, widthPx };
  // Kept between renders, so that a moving cursor redraws none of this.
  const drawn = useMemo(
    () => ({
      holders: <Spans spans={stretch?.holders ?? []} axis={axis} isHolder />,
      phases: <Spans spans={stretch?.phases ?? []} axis={axis} />,
      epochs: <Spans spans={stretch?.epochs ?? []} axis={axis} />,
      chunks: chunkMarks(stretch?.chunks ?? [], axis),
      reasons: reasonMarks(stretch?.reasons ?? [], axis),
    }),
    [stretch, range, widthPx],
  );
  const line = (kind: string, ms: number | undefined) =>
    ms !== undefined &&
    contains(range, ms) && <div class={kind} style={{ left: percent(shareOf(range, ms)) }} />;

  return (
    <section class="panel timeline" aria-label="Timeline">
      <div class="transport">
        <Toolbar controls={controls} isLive={status.state === "live"} note={note} />
        <Lane name="Run">
          <Overview status={status} cursor={controls.cursor} />
        </Lane>
      </div>
      <div class="timeline-body">
        <Lane name="Time">
          <Ruler axis={axis} cursorMs={cursorMs} setCursor={setCursor} />
        </Lane>
        <div class="lanes" {...gestures}>
          <Lane name="Holder">{drawn.holders}</Lane>
          <Lane name="Phase">{drawn.phases}</Lane>
          <Lane name="Epoch">{drawn.epochs}</Lane>
          <Lane name="Chunks">
            <Marks name="Chunks" marks={drawn.chunks} cursorMs={cursorMs} setCursor={setCursor} />
          </Lane>
          <Lane name="Reasons">
            <Marks name="Reasons" marks={drawn.reasons} cursorMs={cursorMs} setCursor={setCursor} />
          </Lane>
        </div>
        <div class="timeline-field" ref={field}>
          {line("cause-line", status.cause?.t)}
          {line("cursor-line", cursorMs)}
        </div>
      </div>
      <Legend omitted={stretch?.omitted ?? 0}>
        <PanelLinks status={status} />
      </Legend>
    </section>
  );
}
