import { seconds } from "../format.ts";
import { contains, widthOf } from "../shell/ranges.ts";
import { type Axis, pixelOf } from "./axis.ts";

const LABEL_PX = 64;
const STEPS_MS = [
  ...[1, 10, 100, 1000].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
  ...[10, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 30, 60, 180, 720, 1440].map((minutes) => minutes * 60_000),
];

function Ticks({ axis }: { axis: Axis }) {
  const { range, widthPx } = axis;
  const stepMs = STEPS_MS.find((ms) => (ms / widthOf(range)) * widthPx >= LABEL_PX);
  if (stepMs === undefined) return null;
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(stepMs)));
  const first = Math.ceil(range.fromMs / stepMs);
  const count = Math.floor(range.toMs / stepMs) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * stepMs).map((ms) => (
    <span key={ms} class="tick" style={{ left: `${pixelOf(axis, ms)}px` }} aria-hidden="true">
      {pixelOf(axis, ms) < widthPx - LABEL_PX * 0.7 && seconds(ms, decimals)}
    </span>
  ));
}

interface Props {
  readonly axis: Axis;
  readonly cursorMs: number;
  setCursor(ms: number): void;
}

export function Ruler({ axis, cursorMs, setCursor }: Props) {
  const { range } = axis;
  return (
    <div class="ruler">
      <Ticks axis={axis} />
      <input
        type="range"
        class={contains(range, cursorMs) ? "" : "away"}
        aria-label="Cursor"
        aria-valuetext={seconds(cursorMs)}
        min={range.fromMs}
        max={range.toMs}
        value={cursorMs}
        onInput={(event) => setCursor(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}
