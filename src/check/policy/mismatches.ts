import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { namesCause } from "../../../actors/contract/causes.ts";
import type { PolicyIdentity } from "../../../actors/inputs.ts";
import { brief } from "../../../actors/numbers.ts";
import type { Finding, ReasonCode } from "../../../machines/reasons.ts";
import { cardFix } from "../card-fix.ts";
import { contractFix, MISREAD, type Place } from "../contract-fix.ts";
import { asYaml, type Remark, remarkOn } from "../remark.ts";
import type { Rival } from "./rivals.ts";
import type { Trial } from "./trial.ts";

/** Nothing can have pushed an arm that is only said to stand. */
const DIVERGED =
  "Check `actions`. If the policy was trained from another start, make that robot.home, or give its dataset as --motion.";

/** What follows from reading the numbers wrongly, and so says nothing once that is known. */
const SYMPTOMS: readonly ReasonCode[] = [
  "POSITION_LIMIT",
  "STATE_DIVERGED",
  "DISCONTINUOUS",
  "COLLISION",
  "SELF_COLLISION",
  "KEEP_OUT",
  "WORKSPACE_LIMIT",
  "VELOCITY_LIMIT",
  "ACCELERATION_LIMIT",
  "JERK_LIMIT",
  "TOOL_SPEED_LIMIT",
];

export function allowFix(cell: Cell, skill: Skill, identity: PolicyIdentity): string {
  const pinned = (["checkpoint", "configHash"] as const).filter((key) => skill[key] !== undefined);
  const keys = Object.fromEntries(pinned.map((key) => [key, identity[key]]));
  return asYaml({
    ...(cell.policy.allow && { policy: { allow: [...cell.policy.allow, identity] } }),
    ...(pinned.length > 0 && { skills: { [skill.name]: keys } }),
  });
}

function fixFor(place: Place, finding: Finding, ageFix: string): string | null {
  if (finding.code === "STALE_ACTION" || finding.code === "STALE_OBSERVATION") return ageFix;
  return contractFix(place, finding);
}

function reshaping({ ruling: { binding, bentBy } }: Trial): Remark[] {
  if (!binding) return [];
  const message = `The guard would ${bentBy > 0 ? `bend a chunk by ${brief(bentBy)}` : "slow a chunk"} for this limit.`;
  return [remarkOn({ code: binding, message }, { level: "warning" })];
}

/** A run knows a chunk by its id, which means nothing here. */
function refusal(place: Place, { ruling }: Trial, finding: Finding, ageFix: string): Remark {
  const { code, message } = finding;
  return remarkOn(
    {
      code,
      message: message.startsWith(ruling.chunkId) ? message.replace(ruling.chunkId, "The reply") : message,
    },
    { fix: fixFor(place, finding, ageFix), ...(code === "STATE_DIVERGED" && { advice: DIVERGED }) },
  );
}

function misreading({ cell, skill, card }: Place, { claim, keys }: Rival, symptom?: Remark): Remark {
  const message = `The actions seem to be ${claim}. Read so, they start where the arm stands, and as the cell reads them they do not.`;
  const fix = cardFix(cell, skill, card, "actions", keys);
  return remarkOn({ code: symptom?.code ?? "STATE_DIVERGED", message }, { fix });
}

/** Why a run would refuse, bend or slow the trials' chunks. A cause stands for its symptoms. The first call may be late. */
export function mismatchesOf(
  place: Place,
  trials: readonly Trial[],
  rival: Rival | null,
  ageFix: string,
): Remark[] {
  const remarks = trials.flatMap((trial, index) => [
    ...trial.ruling.findings
      .filter(({ code }) => index > 0 || !code.startsWith("STALE_"))
      .map((finding) => refusal(place, trial, finding, ageFix)),
    ...reshaping(trial),
  ]);
  const symptoms = remarks.filter(({ code }) => SYMPTOMS.includes(code));
  const cause = rival
    ? misreading(
        place,
        rival,
        symptoms.find(({ level }) => level === "problem"),
      )
    : symptoms.find(({ message }) => namesCause(message));
  if (!cause) return remarks;
  // Admission only guesses at a cause, from one chunk. The policy may just have been trained from another start.
  const advice = rival || cause.code !== "STATE_DIVERGED" ? MISREAD : DIVERGED;
  return [{ ...cause, advice }, ...remarks.filter((remark) => !symptoms.includes(remark))];
}
