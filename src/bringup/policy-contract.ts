import { hash } from "node:crypto";
import type { Cell } from "../../actors/cell/cell.ts";
import { type Card, resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { layoutOf } from "../../actors/contract/layout.ts";

/** The card whose contract a policy is held to at bring-up: the first that asks for actions. */
export function firstActionCard(cell: Cell): Card | undefined {
  return resolveSkill(cell, undefined).cards.find(({ usesPolicy, offer }) => usesPolicy && !offer);
}

/** What a policy's evidence must say of this cell. */
export function policyContractOf(cell: Cell): { jointManifestHash: string; actionDimensions?: number } {
  const actions = firstActionCard(cell)?.actions;
  return {
    jointManifestHash: hash("sha256", cell.limits.joints.join(",")),
    actionDimensions: actions && (actions.width ?? layoutOf(cell, actions).columns.length),
  };
}
