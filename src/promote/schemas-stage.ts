import { brief } from "../../actors/numbers.ts";
import { checkCell } from "../check/check-cell.ts";
import type { CardTrials } from "../check/policy/check-policy.ts";
import type { Check } from "../trial/promotion.ts";
import { judged } from "./checks.ts";
import type { Dossier } from "./dossier.ts";

const TRIALS = { quick: 3, full: 10 };

function describeCard({ chunk, budget }: CardTrials): string {
  const what =
    chunk.durationMs === null ? "poses were offered" : `actions of ${chunk.width} numbers fit the contract`;
  return `${chunk.count} ${what}, in ${brief(budget.neededMs)} ms of ${budget.limitMs} ms.`;
}

/** Schemas, units and clock arithmetic: what `reins check` finds with the candidate. */
export async function schemasStage(dossier: Dossier): Promise<Check[]> {
  const { cell, skill, candidate, options } = dossier;
  const trials = options.quick ? TRIALS.quick : TRIALS.full;
  const policy = candidate.lend();
  const result = await checkCell(cell, { skill: skill.name, policy, frames: options.frames, trials });
  await dossier.keep("check", result);
  const { handshake, cards = [] } = result.measured.policy ?? {};
  if (handshake) {
    const { tookMs: _, ...identity } = handshake;
    dossier.identity = identity;
  }
  const checkOn = (name: string, card: string | null, otherwise: string): Check => {
    const problems = result.remarks.filter((remark) => remark.level === "problem" && remark.card === card);
    const detail = problems.map(({ code, message, advice }) => `${code}: ${message} ${advice}`).join(" ");
    return judged(name, problems.length === 0, detail || otherwise);
  };
  const { checkpoint } = dossier.identity;
  const tried = new Map(cards.map((trial) => [trial.card, describeCard(trial)]));
  for (const { card, level } of result.remarks) if (card && level === "problem") tried.set(card, "");
  return [
    checkOn("handshake", null, `Checkpoint ${JSON.stringify(checkpoint)} may drive ${skill.name}.`),
    ...Array.from(tried, ([card, detail]) => checkOn(`card ${card}`, card, detail)),
  ];
}
