import type { JSX } from "preact";
import { seconds } from "../format.ts";
import type { PanelProps } from "../view.ts";

/** A time that moves the cursor there. One outside the run has no moment to go to. */
export function TimeLink({ t, panel }: { t: number; panel: PanelProps }): JSX.Element {
  if (t < 0) return <span class="graph-time">{seconds(-t, 2)} before the run</span>;
  const { endMs, state } = panel.status;
  if (t > endMs && state !== "live")
    return <span class="graph-time">{seconds(t - endMs, 2)} after the run</span>;
  return (
    <button type="button" class="graph-time" title="Move the cursor here" onClick={() => panel.setCursor(t)}>
      {seconds(t)}
    </button>
  );
}
