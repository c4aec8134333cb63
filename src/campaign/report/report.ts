import { PROMISES, type PromiseName } from "../../audit/result.ts";
import type { CampaignResult } from "../campaign.ts";
import type { Plan } from "../plan.ts";
import type { Rate } from "../statistics.ts";
import type { CampaignGroup } from "../tally.ts";
import { type Content, Html, html, table } from "./html.ts";
import { describeRate, histogramPlot, intervalPlot, outcomePlot, swatch } from "./plots.ts";

const STYLE = new Html(`
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .4rem; font-size: 1.15rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem .8rem .2rem 0; border-bottom: 1px solid #e3e7ec }
figure { display: inline-block; margin: .5rem 1rem .5rem 0 }
svg { fill: #0072b2; vertical-align: middle } text { fill: #556; font-size: 12px }
.scroll { overflow-x: auto } .axis { stroke: #b8c0ca; fill: none } .interval { stroke: #8fc1e0; stroke-width: 5 }
.good { color: #00704f } .bad { color: #b3261e }
.succeeded { fill: #009e73 } .running { fill: #56b4e9 } .held { fill: #e69f00 }
.failed { fill: #d55e00 } .estop { fill: #cc79a7 } .threw { fill: #000 }
`);

const FIGURES: Readonly<Record<string, string>> = {
  durationS: "Length of the run (s)",
  actionAgeMs: "Oldest action sent (ms)",
  fallbackLatencyMs: "Longest fallback latency (ms)",
  forceChangeN: "Peak change of force (N)",
};

function section(title: string, note: string, rows: readonly unknown[], body: Content): Content {
  return rows.length === 0 ? [] : html`<h2>${title}</h2><p>${note}</p>\n${body}\n`;
}

function groups(title: string, note: string, by: Readonly<Record<string, CampaignGroup>>): Content {
  const rows = Object.entries(by).map(([name, { runs, success, outcomes, failures }]) => [
    name,
    runs,
    describeRate(success),
    intervalPlot(success),
    outcomePlot(outcomes),
    failures.count,
  ]);
  return section(
    title,
    note,
    rows,
    table(["", "Runs", "Success", "0 to 100%", "Outcomes", "Failures"], rows),
  );
}

function rates(title: string, note: string, entries: readonly [Content, Rate][]): Content {
  const rows = entries.map(([name, rate]) => [name, rate.count, describeRate(rate), intervalPlot(rate)]);
  return section(title, note, rows, table(["", "Runs", "Share", "0 to 100%"], rows));
}

function commonestFirst(by: Readonly<Record<string, Rate>>): [string, Rate][] {
  return Object.entries(by).sort(([, a], [, b]) => b.count - a.count);
}

function failing({ failures, overall }: CampaignResult): Content {
  const rows = failures.map(({ story, cell, seed, faults, problems, index }) => [
    html`<a href="${story}">run-${index}</a>`,
    cell,
    seed,
    faults.join(" "),
    problems.join(" "),
  ]);
  const note = `${rows.length} of ${overall.failures.count}. Play one with "reins story FILE".`;
  return section("Failing seeds", note, rows, table(["Story", "Cell", "Seed", "Faults", "Problem"], rows));
}

function verdictOf({ passed, overall: { runs: done, failures }, runs }: CampaignResult): string {
  if (passed) return `Passed: none of ${runs} runs broke a promise`;
  return failures.count > 0
    ? `Failed: ${failures.count} of ${done} runs`
    : `Incomplete: ${done} of ${runs} runs`;
}

function describePlan({ planHash, overall }: CampaignResult, plan: Plan): string {
  const fixed = plan.faults.length > 0 ? ` Every run has ${plan.faults.join(", ")}.` : "";
  const random = plan.randomFaults > 0 ? ` Up to ${plan.randomFaults} random faults a run.` : "";
  return `${overall.runs} of ${plan.runs} simulated runs with the scripted stand-in, from seed ${plan.seed}.${fixed}${random} Reins ${plan.reins}, plan ${planHash.slice(0, 10)}. Brackets and bands are 95% Wilson intervals.`;
}

/** One page that needs no other file, no script and no network. */
export function renderReport(result: CampaignResult, plan: Plan): string {
  const { overall } = result;
  const outcomes = Object.entries(overall.outcomes).map(([name, rate]): [Content, Rate] => [
    swatch(name),
    rate,
  ]);
  const plots = Object.entries(result.distributions).map(([name, bins]) =>
    histogramPlot(FIGURES[name] ?? name, bins),
  );
  const promises = Object.entries(result.promises).map(([name, rate]): [Content, Rate] => [
    `${name} ${PROMISES[name as PromiseName]}`,
    rate,
  ]);
  const sections = [
    failing(result),
    groups(
      "Success",
      "The skill succeeded or, if it has no end, was still running. A failure broke a promise, threw or claimed a false success. A safe stop is neither.",
      { "all runs": overall },
    ),
    rates("Outcomes", "How the runs ended.", outcomes),
    rates("Broken promises", "The runs that broke each, as the audit found.", promises),
    groups("By cell", "", result.byCell),
    groups("By parameter", "Each value meets the same seeds and faults.", result.byParam),
    groups("By fault", "A run counts under each kind that came into play in it.", result.byFault),
    section("Distributions", "One value for each run.", plots, plots),
    rates(
      "Causes",
      "The first cause of the hold or stop that a run ended in.",
      commonestFirst(result.causes),
    ),
    rates("Reasons", "The runs in which each code appeared.", commonestFirst(result.reasons)),
  ];
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Reins campaign</title><style>${STYLE}</style>
<h1 class="${result.passed ? "good" : "bad"}">${verdictOf(result)}</h1>
<p>${describePlan(result, plan)}</p>
${sections}</html>
`.markup;
}
