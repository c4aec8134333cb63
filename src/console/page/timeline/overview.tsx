import type { RunStatus } from "../../protocol.ts";
import { percent, seconds } from "../format.ts";
import { around, shareOf, timeAt, widthOf } from "../shell/ranges.ts";
import type { Cursor } from "../shell/use-cursor.ts";
import { shareAcross } from "./axis.ts";

/** The whole run, with the range and the stops on it. Dragging along it moves the range and the cursor. */
export function Overview({ status, cursor }: { status: RunStatus; cursor: Cursor }) {
  const { whole, range } = cursor;
  const at = (ms: number) => ({ left: percent(shareOf(whole, ms)) });

  function drag(event: PointerEvent): void {
    const strip = event.currentTarget as Element;
    if (event.type === "pointerdown") strip.setPointerCapture(event.pointerId);
    if (!strip.hasPointerCapture(event.pointerId)) return;
    const ms = Math.round(timeAt(whole, shareAcross(strip, event.clientX)));
    cursor.setRange(around(ms, widthOf(range)));
    cursor.setCursor(ms);
  }

  return (
    <div
      class="overview"
      role="img"
      aria-label={`Showing ${seconds(range.fromMs)} to ${seconds(range.toMs)} of ${seconds(status.endMs)}`}
      onPointerDown={drag}
      onPointerMove={drag}
    >
      <div class="window" style={{ ...at(range.fromMs), width: percent(widthOf(range) / widthOf(whole)) }} />
      <div class="cursor-line" style={at(cursor.cursorMs)} />
      {status.recovered.map(({ t, code }) => (
        <span key={code} class="pin" style={at(t)} title={code}>
          ↺
        </span>
      ))}
      {status.cause && (
        <span class="pin verdict rejected" style={at(status.cause.t)} title={status.cause.code}>
          ✕
        </span>
      )}
    </div>
  );
}
