import type { Cell } from "../../actors/cell/cell.ts";
import type { CardSettings, SkillSettings } from "../../actors/cell/skill.ts";
import type { Topic, Topics } from "../../actors/packets.ts";
import type { RecordHeader } from "../record/format/layout.ts";
import type { Summary } from "../runtime/summary.ts";
import type { Ledger } from "./result.ts";

/** What every check is given. */
export interface Case {
  readonly header: RecordHeader;
  readonly cell: Cell;
  readonly skill: SkillSettings;
  readonly ledger: Ledger;
}

/** Hears the topics that it has a method for, in publication order. */
export type Check = { [Name in Topic]?: (packet: Topics[Name]) => void } & {
  finish?(summary: Summary): void;
};

const ADDED_BY_MISSION = /-(stowed|basin|realign|recheck|again)$/;

/**
 * For a card that a mission adds, the one that it is made from. Undefined for the cards that go around an
 * episode, which hold and touch nothing.
 */
export function cardNamed(skill: SkillSettings, name: string | null): CardSettings | undefined {
  const named = (wanted?: string | null): CardSettings | undefined =>
    skill.cards.find((card) => card.name === wanted);
  return named(name) ?? named(name?.replace(ADDED_BY_MISSION, ""));
}

/** The card in a task state's path, such as `FREE_SPACE.grasp`. */
export function cardIn(path: string): string | null {
  return path.split(".")[1] ?? null;
}
