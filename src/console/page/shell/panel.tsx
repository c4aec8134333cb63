import type { FunctionComponent } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import type { RunStatus } from "../../protocol.ts";
import type { PanelProps } from "../view.ts";
import { Notice } from "./header.tsx";

type Body = FunctionComponent<PanelProps>;

const PANELS = {
  plots: ["Plots", async () => (await import("../plots/plots-panel.tsx")).PlotsPanel],
  scene: ["Robot and scene", async () => (await import("../scene/scene-panel.tsx")).ScenePanel],
  charts: ["Owners", async () => (await import("../graphs/charts-panel.tsx")).ChartsPanel],
  mission: ["Mission", async () => (await import("../graphs/mission-panel.tsx")).MissionPanel],
  bringup: ["Bring-up", async () => (await import("../graphs/bringup-panel.tsx")).BringupPanel],
} satisfies Record<string, [title: string, load: () => Promise<Body>]>;
type PanelName = keyof typeof PANELS;

/** The panels under the timeline, in order. */
export function lowerPanels({ steps, bringup }: RunStatus): PanelName[] {
  const isShown = { plots: true, mission: steps.length > 0, charts: true, bringup: bringup !== null };
  return (Object.keys(isShown) as (keyof typeof isShown)[]).filter((name) => isShown[name]);
}

export function PanelLinks({ status }: { status: RunStatus }) {
  return (
    <nav aria-label="Panels">
      {lowerPanels(status).map((name) => (
        <a key={name} href={`#${name}`}>
          {PANELS[name][0]}
        </a>
      ))}
    </nav>
  );
}

/** A panel's frame. Its code loads after the first picture, and a fault in it spares the other panels. */
export function Panel({ name, view }: { name: PanelName; view: PanelProps }) {
  const [title, load] = PANELS[name];
  const [{ Body, failure }, setLoaded] = useState<{ Body?: Body; failure?: unknown }>({});
  const [thrown] = useErrorBoundary(reportError);
  const error = thrown ?? failure;
  const isDue = view.stretch !== null;
  useEffect(() => {
    if (!isDue) return;
    load().then(
      (Body) => setLoaded({ Body }),
      (failure) => setLoaded({ failure }),
    );
  }, [isDue]);
  return (
    <section id={name} class={`panel panel-${name}`} aria-label={title}>
      <div class="panel-head">
        <h2>{title}</h2>
      </div>
      <div class="panel-body">
        {error ? <Notice title="This panel failed.">{String(error)}</Notice> : Body && <Body {...view} />}
      </div>
    </section>
  );
}
