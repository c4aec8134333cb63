import type { Params } from "../../campaign/make-kit.ts";
import type { LinePlot } from "../../campaign/report/line-plot.ts";
import type { Subject } from "../bench.ts";
import { misplacedGoals, scaledLaws, usualOffsetM } from "../changes.ts";
import { type Gate, judgeRun } from "../gate.ts";

interface Axis {
  readonly name: string;
  readonly unit: string;
  /** The skill must succeed at these. */
  readonly near: readonly number[];
  /** At these it may stop, if it does so safely. */
  readonly far: readonly number[];
  params(value: number): Params;
}

function axesOf(subject: Subject): Axis[] {
  const { filterMs, maxAgeMs } = subject.contact.wrench;
  const { delayMs } = subject.cell.simulation.wrench;
  const slackMs = Math.max(maxAgeMs - delayMs, 0);
  const offsetMm = 1000 * usualOffsetM(subject);
  const axes: Axis[] = [
    {
      name: "gain",
      unit: "times",
      near: [0.8, 1.25],
      far: [0.5, 2],
      params: (factor) => scaledLaws(subject, /^(stiffness|integral)/, factor),
    },
    {
      name: "stiffness",
      unit: "kN/m",
      // A softer fixture gives by more than the simulator lets an inserted part penetrate.
      ...(subject.cell.simulation.hole
        ? { near: [50, 100], far: [20, 400] }
        : { near: [20, 50], far: [5, 200] }),
      params: (value) => ({ "simulation.surfaceStiffnessNPerM": 1000 * value }),
    },
    {
      name: "delay",
      unit: "ms",
      near: [delayMs + Math.round(0.2 * slackMs)],
      far: [delayMs + Math.round(0.8 * slackMs)],
      params: (value) => ({ "simulation.wrench.delayMs": value }),
    },
    {
      name: "filter",
      unit: "ms",
      near: [filterMs / 2, 2 * filterMs],
      far: [4 * filterMs],
      params: (value) => ({ "contact.wrench.filterMs": value }),
    },
    {
      name: "offset",
      unit: "mm",
      near: [0, 0.75 * offsetMm],
      far: [2 * offsetMm],
      params: (value) => misplacedGoals(subject, value / 1000),
    },
  ];
  // Stiff position control has no gain to sweep.
  return axes.filter(({ params }) => Object.keys(params(1)).length > 0);
}

export const sweepGate: Gate = {
  title: "Sweep",
  plan(setting) {
    const axes = axesOf(setting);
    const points = axes.flatMap((axis) =>
      [...new Set([...axis.near, ...axis.far])].sort((a, b) => a - b).map((value) => ({ axis, value })),
    );
    const rounded = (value: number): number => Number(value.toPrecision(4));
    return {
      runs: points.map(({ axis, value }) => ({
        name: `${axis.name}-${rounded(value)}`,
        params: axis.params(value),
        recorded: value === axis.far.at(-1),
      })),
      judge(played) {
        const findings = points.map(({ axis, value }, index) =>
          judgeRun(`${axis.name} ${rounded(value)} ${axis.unit}`, played[index], setting, () => [
            axis.near.includes(value) && !played[index].success && "So near the config it must succeed.",
          ]),
        );
        const plots = axes.map((axis): LinePlot => {
          const own = [...points.keys()].filter((index) => points[index].axis === axis);
          const x = own.map((index) => points[index].value);
          const series = [{ name: "true", x, y: own.map((index) => played[index].contact?.peakForceN ?? 0) }];
          return {
            title: `Peak force (N) by ${axis.name}`,
            xLabel: axis.unit,
            series,
            limit: setting.maxForceN,
            dots: true,
          };
        });
        return { findings, plots };
      },
    };
  },
};
