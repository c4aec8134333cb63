import type { Skill } from "../../actors/cell/resolve-skill.ts";
import type { Summary } from "../runtime/summary.ts";
import type { Check } from "../trial/promotion.ts";
import { counted, judged, MAX_RESCUED_SHARE, percent, untested } from "./checks.ts";

export function describeEnd({ outcome, cause }: Summary): string {
  return cause ? `It ended ${outcome}, for ${cause.code}: ${cause.message}` : `It ended ${outcome}.`;
}

/** A person may end a trial that has no end of its own. */
function endedWell({ outcome, cause }: Summary): boolean {
  return outcome === "succeeded" || outcome === "running" || cause?.code === "INTERRUPTED";
}

/** Whether the policy does its job by itself, or the guard does it. */
export function judgeRun(summary: Summary, skill: Skill): Check[] {
  const driven = summary.figures.cards.filter(({ card }) => card && skill.card(card).holder === "proposer");
  const share = Math.max(0, ...driven.map(({ largeProjectionShare }) => largeProjectionShare));
  const chunks = driven.reduce((sum, { proposals }) => sum + proposals, 0);
  // A chunk that a change of card overtakes is not the policy's fault.
  const refused = driven.reduce(
    (sum, { verdicts, rejections }) => sum + verdicts.rejected - (rejections.OLD_QUEUE_EPOCH ?? 0),
    0,
  );
  const rescued = share > MAX_RESCUED_SHARE || refused > Math.max(1, MAX_RESCUED_SHARE * chunks);
  const reasons = refused > 0 ? ` (${counted(summary.reasons)})` : "";
  const figures = `${percent(share)} of its motion was projected far, and ${refused} of ${chunks} chunks were refused${reasons}.`;
  return [
    judged("outcome", endedWell(summary), describeEnd(summary)),
    driven.every(({ actionAgeMs }) => actionAgeMs === null)
      ? untested("projections", "The arm never followed the policy.")
      : judged("projections", !rescued, `${rescued ? "The guard is rescuing the policy: " : ""}${figures}`),
  ];
}
