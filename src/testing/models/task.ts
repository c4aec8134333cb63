import type { Facts, Truth } from "../../../machines/signals.ts";
import {
  type CardPlan,
  exitsOf,
  factOf,
  factsOf,
  opposite,
  type TaskContext,
  type TaskEvent,
  type TaskPlan,
} from "../../../machines/task.ts";
import type { Abstraction } from "../model.ts";
import { stateOf } from "../moves.ts";
import { bare } from "./samples.ts";

/** The conditions of each branch that leaves a card, or `VALIDATE`. */
function branchesOf(plan: TaskPlan, card: CardPlan | null): (readonly string[])[] {
  if (!card) return [[...plan.preconditions, "robotIsReady"], ["robotIsReady"]];
  const failures = [...plan.failure, ...card.while.map(opposite)];
  return [...failures.map((condition) => [condition]), ...exitsOf(plan, card).map(({ when }) => when)];
}

/** Each branch just met, then with each of its guards in turn the other way and unknown. */
function evidenceFor(plan: TaskPlan, card: CardPlan | null): Facts[] {
  const nothingKnown = factsOf(plan, card).map((fact): [string, Truth] => [fact, "unknown"]);
  return branchesOf(plan, card).flatMap((conditions) => {
    const truths = conditions.map((condition) => [factOf(condition), condition === factOf(condition)]);
    const met: Facts = Object.fromEntries([...nothingKnown, ...truths]);
    const spoiled = conditions.map(factOf).flatMap((fact): Facts[] => [
      { ...met, [fact]: !met[fact] },
      { ...met, [fact]: "unknown" },
    ]);
    return [met, ...spoiled];
  });
}

function describeFacts(facts: Facts): string {
  const known = Object.entries(facts).filter(([, truth]) => truth !== "unknown");
  return known.map(([fact, truth]) => (truth ? fact : `not ${fact}`)).join(", ") || "of nothing";
}

/** The count of tries needs no abstraction, since each card bounds it. */
export function taskModel(plan: TaskPlan): Abstraction {
  const evidence = new Map([["VALIDATE", evidenceFor(plan, null)]]);
  for (const card of plan.cards) evidence.set(`${card.state}.${card.name}`, evidenceFor(plan, card));
  return {
    contextKey: ({ resumeAt, attempt }: TaskContext) => [resumeAt, attempt],
    samples: (snapshot): TaskEvent[] => [
      ...(evidence.get(stateOf(snapshot)) ?? []).map((facts) => ({ type: "evidence", facts }) as const),
      { type: "card.failed", why: "it timed out" },
      { type: "task.suspend", forPerson: true },
      { type: "task.suspend", forPerson: false },
      ...bare("start", "task.resume", "person.abort"),
    ],
    kindOf(event: TaskEvent) {
      if (event.type === "evidence") return describeFacts(event.facts);
      return event.type === "task.suspend" && event.forPerson ? "for a person" : undefined;
    },
  };
}
