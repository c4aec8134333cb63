import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { StrokeSample } from "../stroke.tsx";
import type { PanelProps } from "../view.ts";
import { PROPOSED, SENT } from "./path-strokes.ts";
import "./scene.css";
import type { Shot } from "./stage.ts";
import { useStage } from "./use-stage.ts";
import type { Move } from "./viewpoint.ts";

const KEYS: Readonly<Record<string, Move | undefined>> = {
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
  "+": "in",
  "=": "in",
  "-": "out",
};
const LONGEST_RULER_PX = 90;

function Ruler({ pxPerM }: { pxPerM: number }): JSX.Element {
  const mostMm = (1000 * LONGEST_RULER_PX) / pxPerM;
  const decade = 10 ** Math.floor(Math.log10(mostMm));
  const mm = decade * ([5, 2].find((step) => step * decade <= mostMm) ?? 1);
  return (
    <span class="scene-ruler" style={{ width: `${(mm / 1000) * pxPerM}px` }}>
      {mm < 1000 ? `${mm} mm` : `${mm / 1000} m`}
    </span>
  );
}

function Legend({ info, moment }: PanelProps): JSX.Element {
  const has = (role: string): boolean => info.scene.some((solid) => solid.role === role);
  return (
    <ul class="scene-legend">
      <li>
        <StrokeSample {...PROPOSED} /> proposed path{moment?.proposedPath.length === 0 && " (none)"}
      </li>
      <li>
        <StrokeSample {...SENT} /> sent path
      </li>
      {info.workspace && (
        <li>
          <StrokeSample colour="scene-workspace" widthPx={1} dashPx={[2, 3]} /> workspace
        </li>
      )}
      {has("keepOut") && (
        <li>
          <i class="scene-keep-out" /> keep-out
        </li>
      )}
      {has("part") && (
        <li>
          <i class="scene-part" />{" "}
          {info.scene.flatMap(({ role, name }) => (role === "part" ? [name] : [])).join(", ")}
        </li>
      )}
    </ul>
  );
}

export function ScenePanel(props: PanelProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { stage, problem, pxPerM } = useStage(canvas, props);
  const [shot, setShot] = useState<Shot>("robot");
  const take = (next: Shot): void => {
    setShot(next);
    stage?.take(next);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = KEYS[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    // The same keys move the page's cursor.
    event.stopPropagation();
    event.preventDefault();
    stage?.move(move);
  };
  if (problem) return <p class="muted">{problem}</p>;
  return (
    <div class="scene">
      <div class="scene-picture">
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="The robot and its scene in 3D. Arrow keys turn the view, and plus and minus zoom."
          aria-busy={pxPerM === null}
          onKeyDown={onKeyDown}
        />
        <fieldset class="scene-buttons" aria-label="3D view" disabled={pxPerM === null}>
          <button
            type="button"
            aria-pressed={shot === "tool"}
            onClick={() => take(shot === "tool" ? "robot" : "tool")}
          >
            Tool close-up
          </button>
          <button type="button" onClick={() => take("robot")}>
            Reset view
          </button>
          <button type="button" aria-label="Move closer" onClick={() => stage?.move("in")}>
            +
          </button>
          <button type="button" aria-label="Move away" onClick={() => stage?.move("out")}>
            −
          </button>
        </fieldset>
        {pxPerM !== null && <Ruler pxPerM={pxPerM} />}
      </div>
      <Legend {...props} />
      <p class="scene-hint">Drag to turn, or pick the picture and use the arrow keys.</p>
    </div>
  );
}
