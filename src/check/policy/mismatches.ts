import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import { layoutOf } from "../../../actors/contract/layout.ts";
import { IGNORED, jointNamed, namesOf } from "../../../actors/contract/names.ts";
import type { PolicyIdentity } from "../../../actors/inputs.ts";
import { brief } from "../../../actors/numbers.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { cardFix } from "../card-fix.ts";
import { asYaml, type Remark, remarkOn } from "../remark.ts";
import type { Trial } from "./trial.ts";

/** Nothing can have pushed an arm that is only said to stand. */
const DIVERGED =
  "Check `actions`. If the policy was trained from another start, make that robot.home, or give its dataset as --motion.";

interface Place {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly card: Card;
}

/** The keys of `actions` that answer the cause which admission names. */
function contractKeys({ cell, card }: Place, { code, message, value }: Finding): object | null {
  const names = namesOf(cell.robot, card.actions);
  const isGripper = (name: string): boolean =>
    cell.robot.joints[jointNamed(cell.robot, card.actions, name) ?? ""]?.gripper !== undefined;
  const order = /policy's order (.+)\? Set/.exec(message)?.[1].split(", ");
  const answers: [boolean, object][] = [
    [code === "TOO_LARGE", { maxCount: value }],
    [message.includes("in degrees?"), { unit: "deg" }],
    [message.includes("in radians?"), { unit: "rad" }],
    [message.includes("in millimetres?"), { unit: "mm" }],
    [message.includes("actions relative?"), { anchor: "observed" }],
    [message.includes("actions absolute?"), { anchor: "absolute" }],
    [message.includes("padding"), { width: value }],
    [message.includes("no gripper?"), { names: names.filter((name) => !isGripper(name)) }],
    [message.includes(`ignore it with ${IGNORED}`), { names: [...names, IGNORED] }],
  ];
  if (!order) return answers.find(([applies]) => applies)?.[1] ?? null;
  const arm = layoutOf(cell, card.actions).joints.filter((slot) => !slot.isGripper);
  return {
    names: names.map((name, column) => order[arm.findIndex((slot) => slot.column === column)] ?? name),
  };
}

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
  const keys = contractKeys(place, finding);
  return keys && cardFix(place.cell, place.skill, place.card, "actions", keys);
}

function reshaping({ ruling: { binding, bentBy } }: Trial): Remark[] {
  if (!binding) return [];
  const message = `The guard would ${bentBy > 0 ? `bend a chunk by ${brief(bentBy)}` : "slow a chunk"} for this limit.`;
  return [remarkOn({ code: binding, message }, { level: "warning" })];
}

/** Each reason for which a run would refuse, bend or slow a trial's chunk, once. The first call may be late. */
export function mismatchesOf(place: Place, trials: readonly Trial[], ageFix: string): Remark[] {
  const remarks = trials.flatMap((trial, index) => [
    ...trial.ruling.findings
      .filter(({ code }) => index > 0 || !code.startsWith("STALE_"))
      .map((finding) =>
        remarkOn(finding, {
          fix: fixFor(place, finding, ageFix),
          ...(finding.code === "STATE_DIVERGED" && { advice: DIVERGED }),
        }),
      ),
    ...reshaping(trial),
  ]);
  const kindOf = ({ level, code }: Remark): string => `${level} ${code}`;
  return remarks.filter(
    (remark, at) => remarks.findIndex((other) => kindOf(other) === kindOf(remark)) === at,
  );
}
