import type { AnyStateMachine } from "xstate";
import { DEFAULT_RESTARTS } from "../../actors/cell/bringup.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { chartsOf } from "../../actors/core.ts";
import { bringupChart } from "../../machines/bringup.ts";
import { lifecycleChart } from "../../machines/lifecycle.ts";
import { type ChartSpec, rootChart } from "../../machines/root.ts";
import type { ChartName } from "../../machines/routing.ts";
import { checkCellAndSkill } from "../runtime/options.ts";

export type ExportedName = ChartName | "reins" | "bringup" | "lifecycle";

export interface ExportedChart {
  /** For `createMachine`. It is plain JSON: guards and actions are names. */
  readonly config: Readonly<Record<string, unknown>>;
  /** A module for "Import from code" in Stately's editor. */
  readonly code: string;
}

/** A run's root and its children, then the two charts of a bring-up. */
export function everyChart(cell: Cell, skill?: string): Record<ExportedName, ChartSpec> {
  checkCellAndSkill(cell, skill);
  const spawned = chartsOf(cell, resolveSkill(cell, skill));
  return {
    reins: { logic: rootChart(spawned) },
    ...spawned,
    bringup: { logic: bringupChart },
    lifecycle: { logic: lifecycleChart, input: { once: false, maxRestarts: DEFAULT_RESTARTS } },
  };
}

/** The context is given, since a chart may make its own with a function. */
export function plainConfig({ config }: AnyStateMachine, context: unknown): ExportedChart["config"] {
  return JSON.parse(JSON.stringify({ ...config, context }));
}

/** The editor parses code and never runs it, so it takes literals only. */
function exportChart({ logic, input }: ChartSpec): ExportedChart {
  const { context } = logic.config;
  const config = plainConfig(logic, typeof context === "function" ? context({ input }) : context);
  const literal = JSON.stringify(config, null, 2);
  const code = `import { createMachine } from "xstate";\n\nexport const machine = createMachine(${literal});\n`;
  return { config, code };
}

/** Every chart, in the form that Stately's editor imports. The task's is that of `skill`, by default the first. */
export function exportCharts(cell: Cell, skill?: string): Record<ExportedName, ExportedChart> {
  const charts = Object.entries(everyChart(cell, skill));
  return Object.fromEntries(charts.map(([name, chart]) => [name, exportChart(chart)])) as Record<
    ExportedName,
    ExportedChart
  >;
}
