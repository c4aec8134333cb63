import type { Summary } from "../index.ts";
import { shortPath } from "./describe-summary.ts";
import { table } from "./output.ts";

type Shadow = NonNullable<Summary["shadow"]>;
type Comparison = Shadow["cards"][number];
type Side = Comparison["candidate"];

const counted = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([code, count]) => `${code} ×${count}`)
    .join(", ") || "none";

function spread(values: Side["latencyMs"], digits: number, unit = ""): string {
  return values ? `${values.p50.toFixed(digits)} / ${values.max.toFixed(digits)}${unit}` : "";
}

function describeBudget({ budget }: Side): string {
  return budget
    ? `${Math.round(budget.neededMs)} of ${budget.limitMs} ms${budget.passed ? "" : ": no margin"}`
    : "";
}

const ROWS: Readonly<Record<string, (side: Side) => string>> = {
  "chunks admitted": ({ proposals, verdicts }) => `${proposals - verdicts.rejected} of ${proposals}`,
  "rejected for": ({ rejections }) => counted(rejections),
  "latency, median / most": ({ latencyMs }) => spread(latencyMs, 0, " ms"),
  "timing budget": describeBudget,
  "bent, median / most": ({ bentBy }) => spread(bentBy, 4),
  "slowed, median / most": ({ slowedByMs }) => spread(slowedByMs, 0, " ms"),
};

function describeCard({ card, candidate, approved, distance }: Comparison): string {
  const sides = approved.proposals > 0 ? [candidate, approved] : [candidate];
  return table([
    [card, ...["candidate", "approved"].slice(0, sides.length)],
    ...Object.entries(ROWS).map(([name, describe]) => [name, ...sides.map(describe)]),
    ...(distance ? [["apart, median / most", spread(distance, 4)]] : []),
  ]);
}

export function describeShadow(shadow: Shadow): string {
  const { policy, asked, missed, failures, firstFailure, identity, allowlisted, problem, file } = shadow;
  const facts = [
    firstFailure !== null && ["Failed", `${counted(failures)}. ${firstFailure}`],
    identity !== null &&
      !allowlisted && ["Allowlist", `"${identity.checkpoint}" may not drive this cell yet`],
    problem !== null && ["Problem", problem],
    file !== null && ["Verdicts", shortPath(file)],
  ].filter((row) => Array.isArray(row));
  const busy = missed > 0 ? `, and was busy for ${missed} more` : "";
  const headline = `The shadow, ${policy}, was given ${asked} observations${busy}. It moved nothing.`;
  return [headline, ...shadow.cards.map(describeCard), table(facts, "")].join("\n\n").trimEnd();
}
