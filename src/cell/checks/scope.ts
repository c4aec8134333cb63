import type { CellSettings } from "../../../actors/cell/cell.ts";
import { type Card, writtenCards } from "../../../actors/cell/resolve-skill.ts";
import type { CardSettings, SkillSettings } from "../../../actors/cell/skill.ts";
import type { Path } from "../problem.ts";

export interface SkillScope {
  readonly cell: CellSettings;
  readonly path: Path;
  readonly skill: SkillSettings;
  readonly cards: readonly CardScope[];
}

/** A card both as written, which says where a mistake is, and as it will run, which says whether it is one. */
export interface CardScope {
  readonly cell: CellSettings;
  readonly skill: SkillSettings;
  readonly path: Path;
  readonly card: CardSettings;
  readonly resolved: Card;
}

export function skillsOf(cell: CellSettings): SkillScope[] {
  return Object.entries(cell.skills).map(([name, skill]) => {
    const path = ["skills", name];
    const cards = writtenCards(cell, skill).map((resolved, index) => ({
      cell,
      skill,
      path: [...path, "cards", index],
      card: skill.cards[index],
      resolved,
    }));
    return { cell, path, skill, cards };
  });
}

export function cardsOf(cell: CellSettings): CardScope[] {
  return skillsOf(cell).flatMap(({ cards }) => cards);
}

export function skillPath({ path }: CardScope): Path {
  return path.slice(0, 2);
}

/** A card's ways on, each with the key that makes it. */
export function exitsOf({ path, card, resolved }: CardScope): (Card["exits"][number] & { path: Path })[] {
  const onward = [...path, card.next ? "next" : "until"];
  return resolved.exits.map((exit, index) => ({
    ...exit,
    path: index < card.exits.length ? [...path, "exits", index, "goto"] : onward,
  }));
}
