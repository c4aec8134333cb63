import { PROMISES, type PromiseName } from "../../audit/result.ts";
import type { CampaignResult } from "../campaign.ts";
import type { Plan } from "../plan.ts";
import type { Rate } from "../statistics.ts";
import type { CampaignGroup } from "../tally.ts";
import { type Content, html, table } from "./html.ts";
import { page, section } from "./page.ts";
import { describeRate, histogramPlot, intervalPlot, outcomePlot, swatch } from "./plots.ts";

const FIGURES: Readonly<Record<string, string>> = {
  durationS: "Length of the run (s)",
  actionAgeMs: "Oldest action sent (ms)",
  fallbackLatencyMs: "Longest fallback latency (ms)",
  forceChangeN: "Peak change of force (N)",
  contactForceN: "Peak true force in contact (N)",
};

function groups(title: string, note: string, by: Readonly<Record<string, CampaignGroup>>): Content {
  const rows = Object.entries(by).map(([name, { runs, success, outcomes, failures, seated }]) => [
    name,
    runs,
    describeRate(success),
    intervalPlot(success),
    outcomePlot(outcomes),
    failures.count,
    seated?.count ?? "",
  ]);
  return section(
    title,
    note,
    rows,
    table(["", "Runs", "Success", "0 to 100%", "Outcomes", "Failures", "In place"], rows),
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
  return page("Reins campaign", verdictOf(result), result.passed, [
    html`<p>${describePlan(result, plan)}</p>\n`,
    sections,
  ]);
}
