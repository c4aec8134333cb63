import type { JSX } from "preact";
import type { TransitionPacket } from "../../../../actors/packets.ts";
import { CHARTS, type ChartName } from "../../../../machines/routing.ts";
import type { PanelProps } from "../view.ts";
import { nameOf } from "./chart-graph.ts";
import { ChartView } from "./chart-view.tsx";
import { TimeLink } from "./time-link.tsx";
import { Trigger } from "./trigger.tsx";

const tabIdOf = (name: ChartName): string => `chart-tab-${name}`;

function chartAfterKey(key: string, selected: ChartName): ChartName | undefined {
  const at = CHARTS.indexOf(selected);
  const places: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 };
  return key in places ? CHARTS.at(places[key] % CHARTS.length) : undefined;
}

function StatePath({ path }: { path?: string }): JSX.Element {
  if (path === undefined) return <span>not yet known</span>;
  const [top] = path.split(".");
  return (
    <span>
      <b>{top}</b>
      {path.slice(top.length)}
    </span>
  );
}

interface TabsProps extends Pick<PanelProps, "moment"> {
  readonly selected: ChartName;
  readonly select: (name: ChartName) => void;
}

function Tabs({ moment, selected, select }: TabsProps): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    const name = chartAfterKey(event.key, selected);
    if (!name) return;
    event.preventDefault();
    select(name);
    document.getElementById(tabIdOf(name))?.focus();
  };
  return (
    <div role="tablist" aria-label="Charts" aria-orientation="vertical" onKeyDown={onKeyDown}>
      {CHARTS.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          id={tabIdOf(name)}
          aria-selected={name === selected}
          aria-controls="chart-shown"
          aria-describedby={`chart-last-${name}`}
          tabIndex={name === selected ? 0 : -1}
          title={moment?.charts[name]?.path}
          onClick={() => select(name)}
        >
          <span class="graph-muted">{name}</span> <StatePath path={moment?.charts[name]?.path} />
        </button>
      ))}
    </div>
  );
}

/** At the level at which the state changed. */
function moveOf({ from, to, fromPath, toPath }: TransitionPacket): string {
  return from === to ? `${nameOf(fromPath)} → ${nameOf(toPath)}` : `${from} → ${to}`;
}

function LastTransition({ last, panel }: { last: TransitionPacket; panel: PanelProps }): JSX.Element {
  return (
    <>
      <span class="graph-move" title={moveOf(last)}>
        {moveOf(last)}
      </span>
      <TimeLink t={last.t} panel={panel} />
      <Trigger event={last.event} guard={last.guard} reasons={last.reasons} />
    </>
  );
}

export function ChartsPanel(panel: PanelProps): JSX.Element {
  const { info, moment, chart: selected, setChart: select } = panel;
  const shown = moment?.charts[selected];
  return (
    <div class="graph-panel">
      <div class="graph-charts">
        <div class="graph-strip">
          <Tabs moment={moment} selected={selected} select={select} />
          {CHARTS.map((name) => {
            const known = moment?.charts[name];
            return (
              <div
                key={name}
                id={`chart-last-${name}`}
                class="graph-strip-last"
                data-selected={name === selected || undefined}
              >
                {known?.last && <LastTransition last={known.last} panel={panel} />}
                {known?.last === null && <span class="graph-muted">No transition yet</span>}
              </div>
            );
          })}
        </div>
        <div role="tabpanel" id="chart-shown" aria-labelledby={tabIdOf(selected)}>
          <ChartView
            key={selected}
            chart={info.charts[selected]}
            path={shown?.path ?? ""}
            last={shown?.last ?? null}
          />
        </div>
      </div>
    </div>
  );
}
