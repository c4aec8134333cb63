import type { ContactSettings } from "../cell/contact.ts";
import type { Skill } from "../cell/resolve-skill.ts";

/** A skill may lower the cell's. */
export function forceLimitN({ maxForceN }: ContactSettings, skill: Pick<Skill, "maxForceN">): number {
  return Math.min(maxForceN, skill.maxForceN ?? Infinity);
}
