import type { Holder, Mode } from "../../machines/signals.ts";
import { presetOf } from "../contract/presets.ts";
import type { World } from "../geometry/model.ts";
import { type ActionContract, type ChunkTerms, DEFAULT_CHUNK_TERMS } from "./actions.ts";
import type { CellSettings } from "./cell.ts";
import { resolveWorld } from "./resolve-world.ts";
import type { CardSettings, SkillSettings } from "./skill.ts";

/** A card with all that it inherits filled in. */
export interface Card extends Omit<CardSettings, "holder" | "until" | "exits" | "next"> {
  readonly holder: Holder | null;
  readonly usesPolicy: boolean;
  readonly drains: boolean;
  readonly mode: Mode;
  readonly actions: ActionContract;
  readonly chunks: ChunkTerms;
  readonly toolSpeedMps: number;
  /** In order of priority. The card's `until` is the last. */
  readonly exits: readonly { readonly when: readonly string[]; readonly goto: string }[];
  readonly resumeAt: string;
}

export interface Skill extends Omit<SkillSettings, "cards"> {
  readonly name: string;
  readonly world: World;
  readonly cards: readonly Card[];
  card(name: string): Card;
}

/** In contact the world changes too fast for old actions to be worth keeping. */
const CONTACT_TERMS: Partial<ChunkTerms> = { late: "reject", onLoss: "purge" };

function defaultEvidence(card: CardSettings): string[] | undefined {
  if (card.holder === "contact") return ["seated"];
  return card.moves.length > 0 ? ["movesDone"] : undefined;
}

function resolveCard(cell: CellSettings, skill: SkillSettings, index: number): Card {
  const { until, next, ...card } = skill.cards[index];
  const evidence = until ?? defaultEvidence(card);
  const onward = evidence && { when: evidence, goto: next ?? skill.cards[index + 1]?.name ?? "done" };
  // Contact is only ever entered through its guard, so a resume goes back to before it.
  const approach = skill.cards.slice(0, index).findLast((earlier) => earlier.state === "PRE_CONTACT");
  const inContact = card.state === "CONTACT";
  const mode = card.mode ?? skill.mode ?? (card.holder === "contact" ? "compliant" : "position");
  const actions = card.actions ?? skill.actions ?? cell.actions;
  const chunks: ChunkTerms = {
    ...DEFAULT_CHUNK_TERMS,
    ...presetOf(actions).chunks,
    ...cell.chunks,
    ...skill.chunks,
    ...(inContact ? CONTACT_TERMS : {}),
    ...card.chunks,
  };
  return {
    ...card,
    holder: card.holder === "nobody" ? null : card.holder,
    usesPolicy: card.holder === "proposer" || card.offer,
    mode: mode === "compliant" ? (cell.contact?.controller ?? "admittance") : mode,
    actions,
    chunks,
    drains: card.holder === "proposer" && chunks.onLoss === "drain",
    toolSpeedMps: Math.min(
      cell.robot.toolSpeedMps,
      skill.toolSpeedMps ?? Infinity,
      card.toolSpeedMps ?? Infinity,
    ),
    exits: onward ? [...card.exits, onward] : card.exits,
    resumeAt: card.resumeAt ?? (inContact && approach ? approach.name : card.name),
  };
}

/** The named skill, or the cell's first. */
export function resolveSkill(cell: CellSettings, name = Object.keys(cell.skills)[0]): Skill {
  if (!Object.hasOwn(cell.skills, name)) {
    throw new Error(`The cell has no skill "${name}". It has: ${Object.keys(cell.skills).join(", ")}.`);
  }
  const skill = cell.skills[name];
  const cards = skill.cards.map((_, index) => resolveCard(cell, skill, index));
  const byName = new Map(cards.map((card) => [card.name, card]));
  return {
    ...skill,
    name,
    world: resolveWorld(cell, skill.workspace),
    cards,
    card(cardName: string): Card {
      const card = byName.get(cardName);
      if (!card) throw new Error(`Skill "${name}" has no card "${cardName}".`);
      return card;
    },
  };
}
