import type { Holder, Mode, Phase, Resource } from "../../machines/signals.ts";
import type { Recovery } from "../../machines/task.ts";
import { presetOf } from "../contract/presets.ts";
import type { World } from "../geometry/model.ts";
import { missionCards } from "../mission/cards.ts";
import { type ActionContract, type ChunkTerms, DEFAULT_CHUNK_TERMS } from "./actions.ts";
import type { CellSettings } from "./cell.ts";
import { resolveWorld } from "./resolve-world.ts";
import type { CardSettings, SkillSettings } from "./skill.ts";

/** A card with all that it inherits filled in. */
export interface Card extends Omit<CardSettings, "state" | "holder" | "until" | "exits" | "next"> {
  readonly state: Phase;
  readonly holder: Holder | null;
  readonly resource?: Resource;
  readonly usesPolicy: boolean;
  readonly drains: boolean;
  readonly mode: Mode;
  readonly actions: ActionContract;
  readonly chunks: ChunkTerms;
  readonly toolSpeedMps: number;
  /** In order of priority. The card's `until` is the last. */
  readonly exits: readonly { readonly when: readonly string[]; readonly goto: string }[];
  readonly resumeAt: string;
  readonly needs?: readonly string[];
  readonly recovers?: readonly Recovery[];
}

export interface Skill extends Omit<SkillSettings, "cards"> {
  readonly name: string;
  readonly isMission: boolean;
  readonly world: World;
  readonly cards: readonly Card[];
  card(name: string): Card;
}

/** In contact the world changes too fast for old actions to be worth keeping. */
const CONTACT_TERMS: Partial<ChunkTerms> = { late: "reject", onLoss: "purge" };

function defaultEvidence(card: CardSettings): string[] | undefined {
  if (card.drive) return [];
  if (card.action) return ["actionDone"];
  if (card.holder === "contact") return ["seated"];
  return card.moves.length > 0 ? ["movesDone"] : undefined;
}

function resolveCard(cell: CellSettings, skill: SkillSettings, index: number): Card {
  const { until, next, ...written } = skill.cards[index];
  const card = written.drive || written.action ? { ...written, holder: "task" as const } : written;
  const lastDrive = skill.cards.slice(0, index + 1).findLast(({ drive, at }) => drive ?? at);
  const evidence = until ?? defaultEvidence(card);
  const onward = evidence && { when: evidence, goto: next ?? skill.cards[index + 1]?.name ?? "done" };
  // Contact is only ever entered through its guard, so a resume goes back to before it.
  const approach = skill.cards.slice(0, index).findLast((earlier) => earlier.state === "PRE_CONTACT");
  const inContact = card.state === "CONTACT";
  const mode = card.drive
    ? "position"
    : (card.mode ?? skill.mode ?? (card.holder === "contact" ? "compliant" : "position"));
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
    state: card.drive ? "NAVIGATE" : card.state,
    ...(card.drive && { resource: "base" }),
    at: lastDrive?.drive?.to ?? lastDrive?.at,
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

/** The cards that the skill itself lists. */
export function writtenCards(cell: CellSettings, skill: SkillSettings): Card[] {
  return skill.cards.map((_, index) => resolveCard(cell, skill, index));
}

/** The named skill, or the cell's first. */
export function resolveSkill(cell: CellSettings, name = Object.keys(cell.skills)[0]): Skill {
  if (!Object.hasOwn(cell.skills, name)) {
    throw new Error(`The cell has no skill "${name}". It has: ${Object.keys(cell.skills).join(", ")}.`);
  }
  const skill = cell.skills[name];
  const written = writtenCards(cell, skill);
  const mission = written.some(({ at }) => at !== undefined) ? cell.mission : undefined;
  const cards = mission ? missionCards(written, mission) : written;
  const byName = new Map(cards.map((card) => [card.name, card]));
  return {
    ...skill,
    name,
    isMission: mission !== undefined,
    world: resolveWorld(cell, skill.workspace),
    cards,
    card(cardName: string): Card {
      const card = byName.get(cardName);
      if (!card) throw new Error(`Skill "${name}" has no card "${cardName}".`);
      return card;
    },
  };
}
