import type { Path, Problems } from "../problem.ts";
import { missingWrench } from "./equipment.ts";
import { type CardScope, exitsOf, type SkillScope, skillPath } from "./scope.ts";

const WAY_IN = "Contact is entered only by an exit of a PRE_CONTACT card";

/** The key that gives a card its mode. */
function modePath(scope: CardScope): Path {
  if (scope.card.mode) return [...scope.path, "mode"];
  return scope.skill.mode ? [...skillPath(scope), "mode"] : [...scope.path, "holder"];
}

function* checkMode(scope: CardScope): Problems {
  const missing = scope.resolved.mode !== "position" && missingWrench(scope.cell);
  if (missing) yield { path: modePath(scope), message: `${scope.resolved.mode} ${missing}` };
}

function* checkContactHolder({ path, card, resolved }: CardScope): Problems {
  if (card.holder !== "contact") return;
  if (card.state !== "CONTACT") {
    yield {
      path: [...path, "state"],
      message: `holder contact cannot work in ${card.state}. Set state: CONTACT.`,
    };
  }
  if (resolved.mode === "position") {
    yield {
      path: [...path, "mode"],
      message: `holder contact cannot work in ${resolved.mode} mode. Set mode: compliant.`,
    };
  }
  if (!card.insertion) {
    yield {
      path: [...path, "holder"],
      message: "holder contact has nothing to do. Add insertion to this card.",
    };
  }
}

/** What keeps a card from leading into contact. */
function unreadiness({ card, resolved }: CardScope): string | undefined {
  if (card.state === "CONTACT") return undefined;
  if (card.state !== "PRE_CONTACT") return `from ${card.state}. Put a PRE_CONTACT card before it.`;
  if (resolved.mode === "position") return `in ${resolved.mode} mode. Set mode: compliant on this card.`;
  return card.goal ? undefined : "with no pose to check. Add a goal to this card.";
}

function* checkWaysIn(scope: CardScope, inContact: ReadonlySet<string>): Problems {
  const { path, card, resolved } = scope;
  const unready = unreadiness(scope);
  for (const exit of exitsOf(scope)) {
    if (!unready || !inContact.has(exit.goto)) continue;
    yield { path: exit.path, message: `this enters the CONTACT card "${exit.goto}" ${unready}` };
  }
  for (const key of ["otherwise", "resumeAt"] as const) {
    if (!inContact.has(resolved[key])) continue;
    const message = `this leads to the CONTACT card "${resolved[key]}". ${WAY_IN}, so name one of those.`;
    yield { path: [...path, key], message };
  }
  if (card.state === "CONTACT" && card.tries > 1) {
    const message = `found ${card.tries}, but contact is never tried again in place. Remove it, and use otherwise.`;
    yield { path: [...path, "tries"], message };
  }
}

export function* checkContact({ cards }: SkillScope): Problems {
  const inContact = new Set(
    cards.filter(({ card }) => card.state === "CONTACT").map(({ card }) => card.name),
  );
  const [first] = cards;
  if (first.card.state === "CONTACT") {
    yield {
      path: [...first.path, "state"],
      message: `a skill cannot start in CONTACT. ${WAY_IN}, so put one first.`,
    };
  }
  for (const scope of cards) {
    yield* checkMode(scope);
    yield* checkContactHolder(scope);
    yield* checkWaysIn(scope, inContact);
  }
}
