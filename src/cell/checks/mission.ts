import type { Card } from "../../../actors/cell/resolve-skill.ts";
import { ADDED_CARDS, judgesPlacement, movesArm } from "../../../actors/mission/cards.ts";
import { checkName, type Problems } from "../problem.ts";
import { type CardScope, exitsOf, type SkillScope } from "./scope.ts";

const MISSION_KEYS = ["drive", "at", "action"] as const;

const opensGripper = ({ moves }: Card): boolean => moves.some(({ gripper }) => gripper === "open");

function* checkDrive({ path, card }: CardScope): Problems {
  const unused = {
    moves: card.moves.length > 0,
    offer: card.offer,
    action: card.action !== undefined,
    at: card.at !== undefined,
    mode: card.mode !== undefined,
    state: card.state !== "FREE_SPACE",
    holder: card.holder === "nobody" || card.holder === "contact",
  };
  for (const [key, isSet] of Object.entries(unused)) {
    const message = `a drive moves only the base, and has no use for ${key}. Remove it, or give it a card of its own.`;
    if (isSet) yield { path: [...path, key], message };
  }
}

function* checkStation(scope: CardScope): Problems {
  const { cell, path, card, resolved } = scope;
  const stations = Object.keys(cell.mission?.stations ?? {});
  if (stations.length === 0) return;
  yield* checkName([...path, "drive", "to"], card.drive?.to, "station", stations);
  yield* checkName([...path, "at"], card.at, "station", stations);
  if (movesArm(resolved) && resolved.at === undefined) {
    const message = "the arm may move only at a station. Put a drive above this card, or set its at.";
    yield { path: [...path, "name"], message };
  }
}

/** Only a drive changes the station. */
function* checkWaysOn(scope: CardScope, { cards }: SkillScope): Problems {
  const { path, card, resolved } = scope;
  const ways = [...exitsOf(scope), { path: [...path, "otherwise"], goto: card.otherwise }];
  for (const way of ways) {
    const next = cards.find(({ card: { name } }) => name === way.goto)?.resolved;
    if (!next?.at || next.drive || next.at === resolved.at) continue;
    if (resolved.at === undefined && !movesArm(next)) continue;
    const here = resolved.at === undefined ? "no station" : `station "${resolved.at}"`;
    const message = `"${next.name}" is at station "${next.at}", and this card at ${here}. Go there by a drive, or set at.`;
    yield { path: way.path, message };
  }
}

function* checkPlacementCard({ path, card, resolved }: CardScope): Problems {
  const namesIt = (conditions: readonly string[]): boolean =>
    conditions.some((one) => /^(not )?placed$/.test(one));
  if (
    namesIt(card.while) ||
    card.exits.some(({ when }) => namesIt(when)) ||
    card.until?.includes("not placed")
  ) {
    const message =
      "a placement that is not shown gets one more look, and then needs a person. Name placed only in until.";
    yield { path: [...path, "name"], message };
  }
  if (!judgesPlacement(resolved)) return;
  if (resolved.holder !== null)
    yield {
      path: [...path, "holder"],
      message: "nothing may move while a placement is judged. Set holder: nobody.",
    };
  if (card.tries > 1 || !["hold", "human"].includes(card.otherwise) || card.exits.length > 0) {
    const message =
      "a placement that is not shown needs a person. Remove this card's tries, otherwise and exits.";
    yield { path: [...path, "name"], message };
  }
}

/** Whether `done` can be reached from a card with no placement judged on the way. */
function endsUnjudged(from: Card, cards: readonly Card[]): boolean {
  const reached = new Set([from.name]);
  for (const name of reached) {
    const card = cards.find((one) => one.name === name);
    if (!card || judgesPlacement(card)) continue;
    for (const goto of [...card.exits.map((exit) => exit.goto), card.otherwise]) reached.add(goto);
  }
  return reached.has("done");
}

function* checkRelease({ cards }: SkillScope): Problems {
  const all = cards.map(({ resolved }) => resolved);
  for (const { path, resolved } of cards) {
    const after = all.filter(({ name }) => resolved.exits.some(({ goto }) => goto === name));
    const releases = [
      ...(opensGripper(resolved) ? [resolved] : []),
      ...after.filter(({ holding }) => !holding),
    ];
    if (!resolved.holding || !releases.some((release) => endsUnjudged(release, all))) continue;
    const message = `${resolved.holding} is let go after this card, and done is reached with no proof of where it lies. Add a card with holder: nobody and until: [placed].`;
    yield { path: [...path, "holding"], message };
  }
}

/** Whether a card is sure to have the part in its gripper when it is left on these conditions. */
function endsHolding(card: Card, when: readonly string[]): boolean {
  const letsGo = opensGripper(card) || when.includes("gripperOpen") || when.includes("not gripped");
  return when.includes("gripped") || (card.holding !== undefined && !letsGo);
}

function* checkLoads({ cards, skill }: SkillScope): Problems {
  for (const { path, resolved: drive } of cards) {
    if (!drive.drive || drive.holding) continue;
    const before = cards.find(({ resolved }) =>
      resolved.exits.some(({ when, goto }) => goto === drive.name && endsHolding(resolved, when)),
    );
    if (!before) continue;
    const message = `"${before.resolved.name}" ends holding ${skill.part}, and this drive needs an empty gripper. Add holding: ${skill.part}.`;
    yield { path: [...path, "drive"], message };
  }
}

function* checkAddedNames({ cards }: SkillScope): Problems {
  const added = cards.flatMap(({ resolved }) => {
    const endings = resolved.drive
      ? ADDED_CARDS.drive
      : judgesPlacement(resolved)
        ? ADDED_CARDS.placement
        : [];
    return endings.map((ending) => `${resolved.name}-${ending}`);
  });
  for (const { path, card } of cards.filter(({ card: { name } }) => added.includes(name)))
    yield {
      path: [...path, "name"],
      message: `the mission adds a card named "${card.name}". Rename this one.`,
    };
}

function* checkCard(scope: CardScope, skill: SkillScope): Problems {
  const { path, card } = scope;
  yield* checkStation(scope);
  yield* checkWaysOn(scope, skill);
  yield* checkPlacementCard(scope);
  if (card.drive) yield* checkDrive(scope);
  else if (card.action && (card.moves.length > 0 || card.offer))
    yield {
      path: [...path, "action"],
      message: "an action proposes all of a card's motion. Remove moves and offer.",
    };
  if (card.holding && skill.skill.part && card.holding !== skill.skill.part)
    yield {
      path: [...path, "holding"],
      message: `a mission carries only its skill's part. Write ${skill.skill.part}.`,
    };
}

export const isMission = ({ cards }: SkillScope): boolean =>
  cards.some(({ resolved }) => resolved.at !== undefined);

/** What a mission's chart cannot add by itself. */
export function* checkMission(scope: SkillScope): Problems {
  const { cell, path, skill, cards } = scope;
  const [first] = cards.flatMap((one) =>
    MISSION_KEYS.filter((key) => one.card[key]).map((key) => [...one.path, key]),
  );
  if (!first) return;
  if (!cell.base || !cell.mission) {
    yield {
      path: first,
      message: `only a mission has this key. Give the cell ${cell.base ? "a mission" : "a base and a mission"}.`,
    };
    return;
  }
  if (!skill.part) yield { path, message: "a mission needs to know what it carries. Set the skill's part." };
  for (const card of cards) yield* checkCard(card, scope);
  if (skill.part) yield* checkLoads(scope);
  yield* checkRelease(scope);
  yield* checkAddedNames(scope);
}
