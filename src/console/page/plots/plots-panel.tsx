import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { SeriesName } from "../../protocol.ts";
import { useReply } from "../shell/use-reply.ts";
import type { PanelProps } from "../view.ts";
import { figuresOf } from "./figures.ts";
import { Plot } from "./plot.tsx";
import "./plots.css";

/** A bucket of the plots may hold many ticks, so the readouts ask for the cursor's tick alone. */
function useValuesAtCursor({ moment, joint }: PanelProps): Partial<Record<SeriesName, number>> {
  const fromMs = moment?.t ?? 0;
  const { reply } = useReply("stretch", { fromMs, toMs: fromMs, buckets: 1, joint });
  return Object.fromEntries(
    Object.entries(reply?.series ?? {}).map(([name, { max }]) => [name, max[0] ?? undefined]),
  );
}

export function PlotsPanel(props: PanelProps): JSX.Element {
  const { info, stretch, joint, setJoint } = props;
  const figures = useMemo(() => figuresOf(info, joint), [info, joint]);
  const values = useValuesAtCursor(props);
  const shown = figures.filter(({ traces }) => traces.some(({ series }) => stretch?.series[series]));
  return (
    <div class="plots">
      <label class="plots-joint">
        <span>Joint</span>
        <select value={joint} onChange={({ currentTarget }) => setJoint(Number(currentTarget.value))}>
          {info.joints.map(({ name }, index) => (
            <option key={name} value={index}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {stretch && shown.length === 0 && <p class="muted">The record has no ticks in this range.</p>}
      {stretch &&
        shown.map((figure) => <Plot key={figure.title} {...props} {...{ figure, stretch, values }} />)}
    </div>
  );
}
