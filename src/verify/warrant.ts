import type { Facts } from "../../machines/signals.ts";
import type { CardPlan, TaskPlan } from "../../machines/task.ts";
import { type Fitness, fitnessOf } from "./mission-rules.ts";

// This restates the rules of the task chart on purpose. A judge that shared its code would share its faults.

/** Where an event entitles the task to go. */
export interface Warrant {
  /** Cards, or `done`. */
  readonly to: readonly string[];
  readonly contact: boolean;
  /** Only in a mission. */
  readonly fitness?: Fitness;
}

const holds = (facts: Facts, condition: string): boolean =>
  condition.startsWith("not ") ? facts[condition.slice(4)] === false : facts[condition] === true;
const fails = (facts: Facts, condition: string): boolean =>
  condition.startsWith("not ") ? facts[condition.slice(4)] === true : facts[condition] === false;

const afterFailure = (card: CardPlan): string[] => [card.name, card.otherwise];

/** The events on which the task may change its card. */
export type Weighed =
  | { readonly type: "evidence"; readonly facts: Facts }
  | { readonly type: "card.failed"; readonly facts?: Facts };

export function warrantOf(plan: TaskPlan, card: CardPlan | null, started: boolean, event: Weighed): Warrant {
  const { type, facts = {} } = event;
  const failure = { to: card ? afterFailure(card) : [], contact: false };
  const warrant = type === "evidence" ? onEvidence(plan, card, started, facts) : failure;
  return plan.isMission
    ? { ...warrant, fitness: fitnessOf(type === "evidence" ? card : null, facts) }
    : warrant;
}

function onEvidence(plan: TaskPlan, card: CardPlan | null, started: boolean, facts: Facts): Warrant {
  const all = (conditions: readonly string[]): boolean => conditions.every((one) => holds(facts, one));
  if (!card) {
    const entries = started ? plan.cards.map(({ resumeAt }) => resumeAt) : [plan.cards[0].name];
    const ready = all(["robotIsReady", ...(started ? [] : plan.preconditions)]);
    return { to: ready ? entries : [], contact: false };
  }
  const isMet = ({ when, goto }: CardPlan["exits"][number]): boolean => {
    if (goto === "done") return all([...when, ...plan.success]);
    const intoContact = card.state !== "CONTACT" && cardNamed(plan, goto)?.state === "CONTACT";
    return all(when.filter((condition) => !intoContact || condition !== "poseInTolerance"));
  };
  const failed = card.while.some((condition) => fails(facts, condition));
  const inPlace = all(["poseInTolerance"]) || all(["touchConfirmed"]);
  return {
    to: [...card.exits.filter(isMet).map(({ goto }) => goto), ...(failed ? afterFailure(card) : [])],
    contact: inPlace && all(["modeAcknowledged", "wrenchIsFresh", "contactEnvelopeValid"]),
  };
}

export const cardNamed = (plan: TaskPlan, name: string | null): CardPlan | null =>
  plan.cards.find((card) => card.name === name) ?? null;
