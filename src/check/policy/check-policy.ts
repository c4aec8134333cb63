import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import type { PolicyIdentity } from "../../../actors/inputs.ts";
import type { Verdict } from "../../../actors/packets.ts";
import { checkIdentity } from "../../../actors/proposer/admission.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { labelOf, type Policy } from "../../policy/policy.ts";
import { cardFix } from "../card-fix.ts";
import { type Remark, remarkOn } from "../remark.ts";
import type { Stand } from "./bench.ts";
import { allowFix, mismatchesOf } from "./mismatches.ts";
import { type CardTiming, timingOf, timingRemarks } from "./timing.ts";
import { greet, type Trial, tryOnce } from "./trial.ts";

export interface CardTrials extends CardTiming {
  readonly card: string;
  /** Of the trials after the first. */
  readonly verdicts: Readonly<Partial<Record<Verdict, number>>>;
  /** `proposed`, as YAML for the place in the cell that sets this card's limits. */
  readonly proposedYaml: string;
}

export interface PolicyReport {
  readonly label: string;
  /** Null if the handshake failed. */
  readonly handshake: (PolicyIdentity & { readonly tookMs: number }) | null;
  /** Where the arm was said to stand. */
  readonly pose: readonly number[];
  /** The cards whose trials were all answered. */
  readonly cards: readonly CardTrials[];
}

interface Setting extends Pick<Stand, "pose" | "frames"> {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly policy: Policy;
  readonly trials: number;
}

/** One more than asked for, since the first is counted apart. The first failure ends them. */
async function runTrials(setting: Setting, identity: PolicyIdentity, card: Card): Promise<Trial[] | Finding> {
  const stand = { ...setting, skill: setting.skill.name, card: card.name };
  const trials: Trial[] = [];
  while (trials.length <= setting.trials) {
    const trial = await tryOnce(setting.policy, identity, stand);
    if ("code" in trial) return trial;
    trials.push(trial);
  }
  return trials;
}

function judgeCard({ cell, skill }: Setting, card: Card, all: readonly Trial[]): [CardTrials, Remark[]] {
  const [first, ...trials] = all;
  const timing = timingOf(card, first, trials);
  const proposedYaml = cardFix(cell, skill, card, "chunks", timing.proposed);
  const verdicts: Partial<Record<Verdict, number>> = {};
  for (const { ruling } of trials) verdicts[ruling.verdict] = (verdicts[ruling.verdict] ?? 0) + 1;
  const remarks = [
    ...mismatchesOf({ cell, skill, card }, all, proposedYaml),
    ...timingRemarks(cell, timing, proposedYaml),
  ];
  return [{ card: card.name, ...timing, verdicts, proposedYaml }, remarks];
}

/** The handshake, then trial inferences for each card that uses the policy. No robot is opened. */
export async function checkPolicy(setting: Setting): Promise<[PolicyReport, Remark[]]> {
  const { cell, skill, policy, pose } = setting;
  const report = { label: labelOf(policy), handshake: null, pose, cards: [] };
  const greeting = await greet(policy, cell);
  if ("code" in greeting) return [report, [remarkOn(greeting)]];
  const { identity, tookMs } = greeting;
  const remarks = checkIdentity(identity, skill.version, cell, skill).map((finding) =>
    remarkOn(finding, { fix: allowFix(cell, skill, identity) }),
  );
  const cards: CardTrials[] = [];
  // A run would ask nothing of a policy that is not allowed.
  const asking = remarks.length > 0 ? [] : skill.cards.filter(({ usesPolicy }) => usesPolicy);
  for (const card of asking) {
    const trials = await runTrials(setting, identity, card);
    if (!Array.isArray(trials)) {
      remarks.push(remarkOn(trials, { card: card.name }));
      // A wire that failed needs a new handshake before the next card.
      if (card === asking.at(-1) || "code" in (await greet(policy, cell))) break;
      continue;
    }
    const [figures, found] = judgeCard(setting, card, trials);
    cards.push(figures);
    remarks.push(...found.map((remark) => ({ ...remark, card: card.name })));
  }
  return [{ ...report, handshake: { ...identity, tookMs }, cards }, remarks];
}
