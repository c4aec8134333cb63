import type { CardTerms } from "./card.ts";
import type { Promotion, StageName, Status } from "./promotion.ts";
import { changedParts, type Tuple } from "./tuple.ts";

const FRESH_HOURS = 24;
export const HOUR_MS = 3_600_000;
/** The promotion may come from another computer. */
const CLOCK_SLACK_MS = 60_000;
const AUTOMATIC: readonly StageName[] = ["schemas", "charts", "replay", "faults"];

export function stagesThat(status: Status, { stages }: Promotion): StageName[] {
  return stages.filter((stage) => stage.status === status).map(({ name }) => name);
}

function untestedFallbacks(promotion: Promotion): string[] {
  const tries = promotion.stages.flatMap(({ checks }) => checks).filter(({ fallback }) => fallback);
  if (tries.length === 0) return stagesThat("passed", promotion).includes("faults") ? [] : ["all of them"];
  return [...new Set(tries.flatMap(({ status, fallback = "" }) => (status === "passed" ? [] : [fallback])))];
}

/** Why a promotion is no ground for letting this tuple move a robot. */
export function objectionTo(promotion: Promotion, tuple: Tuple): string | null {
  const changed = changedParts(promotion.tuple, tuple);
  if (changed.length > 0) return `The promotion is for another tuple: it differs in ${changed.join(", ")}.`;
  const failed = stagesThat("failed", promotion);
  if (failed.length > 0) return `The promotion has failed stages: ${failed.join(", ")}.`;
  const fallbacks = untestedFallbacks(promotion);
  return fallbacks.length > 0 ? `The promotion leaves fallbacks untested: ${fallbacks.join(", ")}.` : null;
}

/** The same for a change under a bench card. Only a stage that the signer saw untested may be so again. */
export function benchObjectionTo(promotion: Promotion, tuple: Tuple, { evidence }: CardTerms): string | null {
  const objection = objectionTo(promotion, tuple);
  if (objection) return objection;
  const ageMs = Date.now() - Date.parse(promotion.time);
  if (ageMs > FRESH_HOURS * HOUR_MS || ageMs < -CLOCK_SLACK_MS)
    return `The promotion is dated ${promotion.time}, which is not within the last ${FRESH_HOURS} hours.`;
  const needed = [...AUTOMATIC.filter((stage) => !evidence.untested.includes(stage)), "shadow"];
  const missing = stagesThat("untested", promotion).filter((stage) => needed.includes(stage));
  return missing.length > 0 ? `The promotion leaves stages untested: ${missing.join(", ")}.` : null;
}
