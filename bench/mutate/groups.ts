import { readdirSync } from "node:fs";

export interface Group {
  /** The share of its mutants that must be killed. */
  readonly needed: number;
  /** Each source, with the one test file that its mutants face. No such test is a snapshot of a chart or a table. */
  readonly testOf: Readonly<Record<string, string>>;
}

const tested = (test: string, ...sources: string[]): Group["testOf"] =>
  Object.fromEntries(sources.map((source) => [`${source}.ts`, `test/${test}.test.ts`]));
const group = (needed: number, parts: Group["testOf"][]): Group => ({
  needed,
  testOf: Object.assign({}, ...parts),
});

const charts = readdirSync("machines").map((file) => `machines/${file.replace(".ts", "")}`);
const clearance = ["stop-check", "stop-path", "tools"].map((name) => `actors/geometry/clearance/${name}`);

export const GROUPS: Readonly<Record<string, Group>> = {
  machines: group(
    0.9,
    charts.map((chart) => tested(chart, chart)),
  ),
  gate: group(1, [
    tested("gate/gate", "actors/gate/gate"),
    tested("gate/base-gate", "actors/gate/base-gate", "actors/base/rest", "actors/base/stow"),
    tested("gate/torque", "actors/gate/torque-stage"),
    tested("gate/runaway", "actors/gate/runaway"),
    tested("gate/check-step", "actors/motion/check-step"),
    tested("gate/stop-check", ...clearance),
  ]),
  limiters: group(0.9, [
    tested("limiters/limiter", "actors/motion/limiter"),
    tested("limiters/brake", "actors/motion/brake"),
    tested("limiters/stop-range", "actors/motion/stop-range"),
    tested("limiters/limits", "actors/motion/limits", "actors/motion/state", "actors/motion/grip-range"),
    tested("limiters/velocity", "actors/base/velocity"),
    tested("limiters/feedback", "actors/drives/feedback"),
    tested(
      "limiters/torque-shaper",
      "actors/drives/torque-shaper",
      "actors/drives/torque-limits",
      "actors/drives/hold",
    ),
  ]),
};

export const TEST_OF: Group["testOf"] = Object.assign(
  {},
  ...Object.values(GROUPS).map(({ testOf }) => testOf),
);
