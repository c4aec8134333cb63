import type { Cell } from "../../actors/cell/cell.ts";
import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import { type Layout, layoutOf } from "../../actors/contract/layout.ts";
import { IGNORED, jointNamed, namesOf } from "../../actors/contract/names.ts";
import type { Finding } from "../../machines/reasons.ts";
import { cardFix } from "./card-fix.ts";

export const MISREAD =
  "Make `actions` say what the policy means, or change the server. No limit is at fault.";

export interface Place {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly card: Card;
}

/** The contract's names, with those of the arm's joints in another order. */
export function namesInOrder({ body, contract, joints }: Layout, order: readonly string[]): string[] {
  const arm = joints.filter((slot) => !slot.isGripper).map(({ channel }) => channel.name);
  return namesOf(body.robot, contract).map((name) => order[arm.indexOf(name)] ?? name);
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
  return { names: namesInOrder(layoutOf(cell, card.actions), order) };
}

export function contractFix(place: Place, finding: Finding): string | null {
  const keys = contractKeys(place, finding);
  return keys && cardFix(place.cell, place.skill, place.card, "actions", keys);
}
