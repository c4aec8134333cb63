import { CHARTS, type ChartName } from "../../../../machines/routing.ts";
import type { PanelProps } from "../view.ts";

/** Every chart's state in one row. Each leads to its chart, further down. */
export function OwnerStates({ moment, setChart }: PanelProps) {
  function show(name: ChartName): void {
    setChart(name);
    document.getElementById("charts")?.scrollIntoView();
    document.getElementById(`chart-tab-${name}`)?.focus({ preventScroll: true });
  }
  return (
    <nav class="panel owner-states" aria-label="States">
      {CHARTS.map((name) => {
        const known = moment?.charts[name];
        const hasJustChanged = known?.last && known.last.t === moment?.t;
        return (
          <button key={name} type="button" title={known?.path} onClick={() => show(name)}>
            <span class="muted">{name}</span>{" "}
            <b class={hasJustChanged ? "changed" : undefined}>
              {hasJustChanged && "→ "}
              {known?.path.split(".")[0] ?? "–"}
            </b>
          </button>
        );
      })}
    </nav>
  );
}
