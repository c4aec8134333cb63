import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useIsDark, useSurface } from "../canvas.ts";
import type { PanelProps } from "../view.ts";
import type { Stage } from "./stage.ts";

interface Staging {
  readonly stage: Stage | null;
  /** Why there is no picture. */
  readonly problem: string | null;
  /** The scale of the last picture. Null before the first. */
  readonly pxPerM: number | null;
}

/** Loads three.js when the canvas first comes on screen, and keeps the picture at the moment while it is there. */
export function useStage(canvas: RefObject<HTMLCanvasElement | null>, { info, moment }: PanelProps): Staging {
  const [stage, setStage] = useState<Stage | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const [pxPerM, setPxPerM] = useState<number | null>(null);
  const surface = useSurface(canvas);
  const isDark = useIsDark();
  const isWanted = stage !== null || (surface.isShown && moment !== null);

  useEffect(() => {
    const element = canvas.current;
    if (!isWanted || !element) return;
    const context = element.getContext("webgl2", { powerPreference: "low-power" });
    if (!context) return setProblem("This browser has no WebGL, so the robot cannot be drawn.");
    let isCurrent = true;
    import("./stage.ts").then(
      ({ Stage }) => isCurrent && setStage(new Stage(element, context, info, setPxPerM)),
      () => setProblem("The 3D picture did not load. Reload the page while the console is running."),
    );
    return () => {
      isCurrent = false;
    };
  }, [isWanted]);
  useEffect(() => () => stage?.close(), [stage]);
  useEffect(() => {
    if (moment && surface.isShown) stage?.show(moment, surface);
  }, [stage, moment, surface.isShown, surface.width, surface.height, isDark]);
  return { stage, problem, pxPerM };
}
