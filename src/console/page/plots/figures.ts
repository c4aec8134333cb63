import type { RunInfo, SeriesName } from "../../protocol.ts";
import type { Stroke } from "../stroke.tsx";

interface Trace {
  readonly series: SeriesName;
  readonly label: string;
  readonly stroke: Stroke;
}

/** One plot: what it shows, and against what. */
export interface Figure {
  readonly title: string;
  readonly unit: string;
  /** Decimals in a readout. */
  readonly digits: number;
  readonly traces: readonly Trace[];
  /** Limits that hold for the whole run. */
  readonly lower?: number | null;
  readonly upper?: number | null;
  /** An upper bound that changes as the run goes. */
  readonly bound?: SeriesName;
  /** Whether the axis may leave zero out. */
  readonly floats?: boolean;
}

// The proposed line is the widest and lies below, so it shows even where the sent one covers it.
const DASHED: Stroke = { colour: "proposed", widthPx: 3, dashPx: [6, 4] };
const SOLID: Stroke = { colour: "sent", widthPx: 1.25, dashPx: [] };
const DOTTED: Stroke = { colour: "measured", widthPx: 1.5, dashPx: [1.5, 3] };
export const BOUND: Stroke = { colour: "muted", widthPx: 1, dashPx: [9, 3, 2, 3] };

function only(series: SeriesName, label = ""): Trace[] {
  return [{ series, label, stroke: SOLID }];
}

function jointFigures({ unit, lower, upper, velocity }: RunInfo["joints"][number]): Figure[] {
  const traces: Trace[] = [
    { series: "proposed", label: "proposed", stroke: DASHED },
    { series: "sent", label: "sent", stroke: SOLID },
    { series: "measured", label: "measured", stroke: DOTTED },
  ];
  return [
    { title: "Position", unit, digits: 4, traces, lower, upper, floats: true },
    {
      title: "Velocity",
      unit: `${unit}/s`,
      digits: 3,
      traces: only("sentVelocity", "sent"),
      lower: -velocity,
      upper: velocity,
    },
  ];
}

export function figuresOf({ joints }: RunInfo, joint: number): Figure[] {
  const energy: Trace[] = [
    { series: "unexplainedJ", label: "unexplained", stroke: { ...DASHED, widthPx: 2 } },
    { series: "portJ", label: "work in", stroke: SOLID },
    { series: "storedJ", label: "stored", stroke: DOTTED },
  ];
  const jointUnits = joints.every(({ unit }) => unit === "m") ? "m" : "rad";
  return [
    ...jointFigures(joints[joint]),
    { title: "Action age", unit: "ms", digits: 0, traces: only("actionAgeMs"), bound: "actionAgeBoundMs" },
    { title: "Queue depth", unit: "ms", digits: 0, traces: only("queueMs") },
    { title: "Projection distance", unit: jointUnits, digits: 5, traces: only("projectionDistance") },
    { title: "Force", unit: "N", digits: 2, traces: only("forceN"), bound: "forceBoundN" },
    { title: "Torque", unit: "N·m", digits: 3, traces: only("torqueNm") },
    { title: "Energy", unit: "J", digits: 4, traces: energy },
  ];
}
