import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { namesCause } from "../../../actors/contract/causes.ts";
import { contractFix, MISREAD } from "../contract-fix.ts";
import { type Remark, remarkOn } from "../remark.ts";
import type { Refused } from "./recording.ts";
import { cardFor } from "./survey.ts";

/** Counts each card's refused chunks, and keeps the one that says most. */
export class Refusals {
  private readonly byCard = new Map<string, Refused & { count: number }>();

  add(refused: Refused): void {
    const kept = this.byCard.get(refused.card);
    const isClearer = !kept || (!namesCause(kept.finding.message) && namesCause(refused.finding.message));
    this.byCard.set(refused.card, { ...(isClearer ? refused : kept), count: (kept?.count ?? 0) + 1 });
  }

  remarks(cell: Cell, skill: Skill): Remark[] {
    return Array.from(this.byCard.values(), ({ card, finding, count }) => {
      const message = `The run refused ${count} of its chunks for their numbers, and nothing is proposed from those. In one, ${finding.message.replace(/^C\d+/, "the reply")}`;
      const fix = contractFix({ cell, skill, card: cardFor(skill, card) }, finding);
      return remarkOn(
        { code: finding.code, message },
        { card, fix, ...(namesCause(message) && { advice: MISREAD }) },
      );
    });
  }
}
