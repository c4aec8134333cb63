import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import { layoutOf } from "../../../actors/contract/layout.ts";
import type { PolicyIdentity } from "../../../actors/inputs.ts";
import type { Verdict } from "../../../actors/packets.ts";
import { checkIdentity } from "../../../actors/proposer/admission.ts";
import { checkNumbers } from "../../../actors/proposer/check-actions.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { labelOf, type Policy } from "../../policy/policy.ts";
import { cardFix } from "../card-fix.ts";
import { onceEach, type Remark, remarkOn } from "../remark.ts";
import type { Stand } from "./bench.ts";
import { allowFix, mismatchesOf } from "./mismatches.ts";
import { probePoses } from "./probes.ts";
import { armOf, betterReading, type Sample } from "./rivals.ts";
import { type CardTiming, timingOf, timingRemarks } from "./timing.ts";
import { greet, type Trial, tryOnce } from "./trial.ts";

/** One joint in the first reply at a pose. Both numbers are in the policy's units, as the cell declares them. */
interface FirstAction {
  readonly name: string;
  readonly state: number;
  readonly action: number;
}

export interface CardTrials extends CardTiming {
  readonly card: string;
  /** Of the trials after the first. */
  readonly verdicts: Readonly<Partial<Record<Verdict, number>>>;
  /** `proposed`, as YAML for the place in the cell that sets this card's limits. */
  readonly proposedYaml: string;
  /** At the start, then at each other pose tried. Empty unless the replies could be read as joint actions. */
  readonly firstActions: readonly (readonly FirstAction[])[];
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

function sampleOf({ cell }: Setting, card: Card, { journey: { envelope } }: Trial): Sample[] {
  const layout = layoutOf(cell, card.actions);
  const isReadable =
    !card.offer && armOf(layout).length > 0 && checkNumbers(envelope, card, layout).length === 0;
  return isReadable ? [{ pose: envelope.fingerprint.q, actions: envelope.actions }] : [];
}

/** The first reply, then one at each probe pose. A policy may fail at those, and then the wire needs a handshake. */
async function takeSamples(
  setting: Setting,
  identity: PolicyIdentity,
  card: Card,
  first: Trial,
): Promise<Sample[]> {
  const { cell, skill, policy } = setting;
  const samples = sampleOf(setting, card, first);
  for (const pose of samples.length > 0 ? probePoses(cell, skill, card, setting.pose) : []) {
    const trial = await tryOnce(policy, identity, { ...setting, skill: skill.name, card: card.name, pose });
    if (!("code" in trial)) samples.push(...sampleOf(setting, card, trial));
    else if ("code" in (await greet(policy, cell))) break;
  }
  return samples;
}

function judgeCard(
  { cell, skill }: Setting,
  card: Card,
  all: readonly Trial[],
  samples: readonly Sample[],
): [CardTrials, Remark[]] {
  const [first, ...trials] = all;
  const timing = timingOf(card, first, trials);
  const proposedYaml = cardFix(cell, skill, card, "chunks", timing.proposed);
  const verdicts: Partial<Record<Verdict, number>> = {};
  for (const { ruling } of trials) verdicts[ruling.verdict] = (verdicts[ruling.verdict] ?? 0) + 1;
  const layout = layoutOf(cell, card.actions);
  const rival = samples.length > 0 ? betterReading(layout, samples) : null;
  const firstActions = samples.map(({ pose, actions }) =>
    layout.joints.map(({ channel, joint, column }) => ({
      name: channel.name,
      state: channel.observe(pose[joint]),
      action: actions[column],
    })),
  );
  const remarks = [
    ...mismatchesOf({ cell, skill, card }, all, rival, proposedYaml),
    ...timingRemarks(cell, timing, proposedYaml),
  ];
  return [{ card: card.name, ...timing, verdicts, proposedYaml, firstActions }, onceEach(remarks)];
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
    const samples = await takeSamples(setting, identity, card, trials[0]);
    const [figures, found] = judgeCard(setting, card, trials, samples);
    cards.push(figures);
    remarks.push(...found.map((remark) => ({ ...remark, card: card.name })));
  }
  return [{ ...report, handshake: { ...identity, tookMs }, cards }, remarks];
}
