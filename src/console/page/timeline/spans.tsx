import type { Span } from "../../protocol.ts";
import { figure, seconds } from "../format.ts";
import { type Axis, overlaps, pixelOf } from "./axis.ts";

const CHARACTER_PX = 6.5;

/** Where there is little room, a phase gives up its state before its card. */
function fitted(label: string, widthPx: number): string {
  const room = (widthPx - 7) / CHARACTER_PX;
  const short = label.slice(label.indexOf(".") + 1);
  if (label.length <= room) return label;
  return Math.min(short.length, 4) <= room ? short : "";
}

export function Spans({ spans, axis, isHolder }: { spans: readonly Span[]; axis: Axis; isHolder?: boolean }) {
  return (
    <div class="track">
      {spans
        .filter(({ fromMs, toMs }) => overlaps(axis, fromMs, toMs))
        .map(({ fromMs, toMs, label }) => {
          const leftPx = pixelOf(axis, fromMs);
          const widthPx = pixelOf(axis, toMs) - leftPx;
          return (
            <div
              key={`${fromMs} ${label}`}
              class={isHolder ? `span ${label.toLowerCase()}` : "span"}
              style={{ left: `${leftPx}px`, width: `${widthPx}px` }}
              title={`${label}, from ${seconds(fromMs)} for ${figure(toMs - fromMs)} ms`}
            >
              {fitted(label, widthPx)}
            </div>
          );
        })}
    </div>
  );
}
