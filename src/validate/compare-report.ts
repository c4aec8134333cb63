import { html, table } from "../campaign/report/html.ts";
import { type LinePlot, linePlot } from "../campaign/report/line-plot.ts";
import { page } from "../campaign/report/page.ts";
import { describeRate } from "../campaign/report/plots.ts";
import type { RunResult } from "../campaign/run-result.ts";
import type { Estimate } from "../campaign/statistics.ts";
import type { Comparison } from "./compare.ts";
import { isMeasured, LEAST_SEEDS, MEASURES, type Measure, measureOf, type Pair } from "./pairs.ts";

/** A comparison in words, for a terminal or a page. Each table starts with its headings. */
export interface ComparisonText {
  readonly headline: string;
  readonly verdicts: readonly string[];
  readonly tables: readonly (readonly (readonly string[])[])[];
}

const ROWS = Object.entries(MEASURES) as [Measure, string][];
const short = (value: number): number => Number(value.toPrecision(3));
const nameOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

function describeEstimate({ mean, low, high }: Estimate): string {
  return low === null || high === null
    ? `${short(mean)}`
    : `${short(mean)} (${short(low)} to ${short(high)})`;
}

function describeVerdict({ value, verdict, better, worse }: Pair, baseline: string): string {
  if (verdict === "too few seeds")
    return `${nameOf(value)} against ${baseline}: too few seeds to tell. Use --runs ${LEAST_SEEDS} or more.`;
  const parts = Object.entries({ Better: better, Worse: worse })
    .filter(([, measures]) => measures.length > 0)
    .map(([word, measures]) => ` ${word} in ${measures.map((measure) => MEASURES[measure]).join(", ")}.`);
  return `${nameOf(value)} against ${baseline}: ${verdict}.${parts.join("")}`;
}

export function describeComparison({
  cell,
  param,
  runs,
  seed,
  complete,
  sides,
  pairs,
}: Comparison): ComparisonText {
  const baseline = nameOf(sides[0].value);
  const listed = (counts: object): string =>
    Object.entries(counts)
      .map(([code, count]) => `${count} ${code}`)
      .join(", ");
  const ofSides = [
    ["Mean, worst", ...sides.map(({ value }) => nameOf(value))],
    ...ROWS.filter(([measure]) => measure !== "unsuccessful").map(([measure, label]) => [
      label,
      ...sides.map(({ measures }) => `${short(measures[measure].mean)}, ${short(measures[measure].worst)}`),
    ]),
    ["success", ...sides.map(({ success }) => describeRate(success))],
    ["runs over the force limit", ...sides.map(({ overLimit }) => `${overLimit}`)],
    ["failures", ...sides.map(({ failures }) => `${failures}`)],
    ["retreats and stops", ...sides.map(({ retreats }) => listed(retreats) || "none")],
  ];
  const ofPairs = [
    [`Difference from ${baseline} (95% interval)`, ...pairs.map(({ value }) => nameOf(value))],
    ...ROWS.map(([measure, label]) => [
      label,
      ...pairs.map(({ differences }) => describeEstimate(differences[measure])),
    ]),
    ["peak force ratio, mean", ...pairs.map(({ peakForceRatio }) => describeEstimate(peakForceRatio))],
    ["peak force ratio, worst seed", ...pairs.map(({ peakForceRatio }) => `${short(peakForceRatio.worst)}`)],
    ["paired seeds", ...pairs.map(({ seeds }) => `${seeds}`)],
  ];
  return {
    headline: `${complete ? "" : "Interrupted: "}${param} in ${cell}, on ${runs} seeds from ${seed}`,
    verdicts: pairs.map((pair) => describeVerdict(pair, baseline)),
    tables: [ofSides, ofPairs],
  };
}

/** `played` has the runs of each value, in the order of their seeds. */
export function renderComparison(
  comparison: Comparison,
  played: readonly (readonly RunResult[])[],
  limitN: number,
): string {
  const { headline, verdicts, tables } = describeComparison(comparison);
  const sides = comparison.sides.map(({ value }, side) => ({
    name: nameOf(value),
    runs: played[side].filter(isMeasured),
  }));
  const bySeed = ROWS.map(([measure, title]): LinePlot => {
    const series = sides.map(({ name, runs }) => ({
      name,
      x: runs.map(({ seed }) => seed),
      y: runs.map((run) => measureOf(run, measure)),
    }));
    return {
      title,
      xLabel: "seed",
      series,
      dots: true,
      unjoined: true,
      limit: measure === "peakForceN" ? limitN : undefined,
    };
  });
  const series = sides.map(({ name, runs }) => {
    const curves = runs.at(0)?.contact.curves;
    return { name, x: curves?.tS ?? [], y: curves?.trueN ?? [] };
  });
  const inTime = { title: `true force (N) on seed ${comparison.seed}`, xLabel: "s", series, limit: limitN };
  return page("Reins comparison", headline, comparison.passed, [
    verdicts.map((verdict) => html`<p>${verdict}</p>\n`),
    tables.map(([headings, ...rows]) => html`${table(headings, rows)}<br>\n`),
    [inTime, ...bySeed].map(linePlot),
    html`<p>In simulation, with the scripted stand-in. Plan ${comparison.planHash.slice(0, 10)}.</p>`,
  ]);
}
