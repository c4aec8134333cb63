import type { Facts, Lease } from "../../machines/signals.ts";
import type { CardPlan, TaskPlan } from "../../machines/task.ts";
import type { Breach } from "./promises.ts";

// A mission's rules, stated apart from the `needs` and `recovers` that its chart is built from.

/** What one piece of evidence shows of the facts that a mission's rules turn on. */
export interface Fitness {
  readonly stowed: boolean;
  readonly inBasin: boolean;
  readonly objectKnown: boolean;
  /** The rule by which the card in force must end, and wait for a person. */
  readonly ends: Breach | null;
}

/** What the monitors remember of a mission. */
export interface MissionWatch {
  readonly durable: boolean;
  /** Since the last drive began, or a person last resumed. */
  readonly realigned: boolean;
}

const drives = (card: CardPlan): boolean => card.resource === "base";
const movesArm = (card: CardPlan): boolean => card.holder !== null && !drives(card);
const isAtStation = (card: CardPlan): boolean => "at" in card && card.at !== undefined;

/** A policy may work the gripper at any time. */
const mayGrip = ({ holder, moves }: CardPlan): boolean =>
  holder === "proposer" || moves.some((move) => (move as { gripper?: unknown }).gripper !== undefined);

/** The facts that can end this card, whether or not its chart asks for them. */
export function watchedFacts({ isMission }: TaskPlan, card: CardPlan | null): string[] {
  if (!isMission || !card?.holder) return [];
  return ["objectKnown", drives(card) ? "stowVerified" : "inBasin"];
}

function endOf(card: CardPlan, facts: Facts): Breach | null {
  const wentOn = `${card.name} went on`;
  if (facts.objectKnown === false && (drives(card) || mayGrip(card)))
    return { promise: "object", message: `${wentOn} with the object's state unknown.` };
  if (facts.stowVerified === false && drives(card))
    return { promise: "stow", message: `${wentOn} with the arm out of its stow pose.` };
  if (facts.inBasin === false && movesArm(card) && isAtStation(card))
    return { promise: "basin", message: `${wentOn} with the base outside the basin.` };
  return null;
}

export function fitnessOf(card: CardPlan | null, facts: Facts): Fitness {
  return {
    stowed: facts.stowVerified === true,
    inBasin: facts.inBasin === true && facts.baseAtRest === true,
    objectKnown: facts.objectKnown === true,
    ends: card && endOf(card, facts),
  };
}

/** `isOnward` is false for a start, a resume, a retry and a detour after a failure. */
export function entryBreach(
  card: CardPlan,
  { stowed, inBasin, objectKnown }: Fitness,
  { realigned }: MissionWatch,
  isOnward: boolean,
): Breach | null {
  const entered = `The task entered ${card.name}`;
  if (!objectKnown && (!isOnward || drives(card) || mayGrip(card)))
    return { promise: "object", message: `${entered}, and the object's state was not known.` };
  if (drives(card) && !stowed)
    return { promise: "stow", message: `${entered}, and the stow was not verified.` };
  if (movesArm(card) && isAtStation(card) && !inBasin)
    return { promise: "basin", message: `${entered}, and the base was not known to rest in the basin.` };
  if (card.state === "REALIGN" && realigned)
    return { promise: "basin", message: `${entered} for a second realignment, which no person asked for.` };
  return null;
}

/** A realignment counts once it has arrived. One that was cut short may be taken up again. */
export function afterEntry(card: CardPlan, from: CardPlan | null, { realigned }: MissionWatch): MissionWatch {
  return {
    durable: false,
    realigned: card.state === "BASIN_CHECK" && (realigned || from?.state === "REALIGN"),
  };
}

export function offerBreach(lease: Lease, card: CardPlan, { durable }: MissionWatch): Breach | null {
  const offered = `${card.name} was offered the ${lease.resource}`;
  if (!durable) return { promise: "intent", message: `${offered} before its intent was durable.` };
  if (drives(card) === (lease.resource === "base")) return null;
  return { promise: drives(card) ? "basin" : "stow", message: `${offered}, for which it has no evidence.` };
}
