import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import type { CardTerms } from "./card.ts";
import { reachableFallbacks } from "./fallbacks.ts";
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

function untestedFallbacks({ stages }: Promotion, skill: Skill): string[] {
  const passed = stages.flatMap(({ checks }) => checks).filter(({ status }) => status === "passed");
  return reachableFallbacks(skill).filter((name) => !passed.some(({ fallback }) => fallback === name));
}

/** Why a promotion is no ground for letting this tuple move a robot. */
export function objectionTo(promotion: Promotion, tuple: Tuple, cell: Cell): string | null {
  const changed = changedParts(promotion.tuple, tuple);
  if (changed.length > 0) return `The promotion is for another tuple: it differs in ${changed.join(", ")}.`;
  const failed = stagesThat("failed", promotion);
  if (failed.length > 0) return `The promotion has failed stages: ${failed.join(", ")}.`;
  const fallbacks = untestedFallbacks(promotion, resolveSkill(cell, tuple.skill));
  return fallbacks.length > 0 ? `The promotion leaves fallbacks untested: ${fallbacks.join(", ")}.` : null;
}

/** The same for a change under a bench card. Only a stage that the signer saw untested may be so again. */
export function benchObjectionTo(
  promotion: Promotion,
  tuple: Tuple,
  cell: Cell,
  { evidence, robot }: CardTerms,
): string | null {
  const objection = objectionTo(promotion, tuple, cell);
  if (objection) return objection;
  const { robot: heard } = promotion;
  if (heard && (heard.id !== robot.id || heard.calibration !== robot.calibration))
    return `The promotion was made with robot "${heard.id}", calibration "${heard.calibration}".`;
  const ageMs = Date.now() - Date.parse(promotion.time);
  if (ageMs > FRESH_HOURS * HOUR_MS || ageMs < -CLOCK_SLACK_MS)
    return `The promotion is dated ${promotion.time}, which is not within the last ${FRESH_HOURS} hours.`;
  const needed = [...AUTOMATIC.filter((stage) => !evidence.untested.includes(stage)), "shadow"];
  const missing = stagesThat("untested", promotion).filter((stage) => needed.includes(stage));
  return missing.length > 0 ? `The promotion leaves stages untested: ${missing.join(", ")}.` : null;
}

/** Why a promotion made since the signature speaks against the signed tuple. */
export function laterFailure(promotion: Promotion, { tuple, evidence }: CardTerms): string | null {
  const failed = stagesThat("failed", promotion);
  if (failed.length === 0 || Date.parse(promotion.time) < Date.parse(evidence.time)) return null;
  // One that fails before the controller stage has not learnt the driver.
  if (changedParts(promotion.tuple, tuple).some((part) => part !== "driver" || promotion.robot)) return null;
  return `A newer promotion of the signed tuple has failed stages: ${failed.join(", ")}. Mend that, and run \`reins promote\` again.`;
}
