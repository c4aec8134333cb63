import type { Facts, Truth } from "../../../machines/signals.ts";
import {
  type CardPlan,
  exitsOf,
  factOf,
  factsOf,
  opposite,
  restartNeedsOf,
  type TaskContext,
  type TaskEvent,
  type TaskPlan,
} from "../../../machines/task.ts";
import type { Abstraction } from "../model.ts";
import { stateOf } from "../moves.ts";
import { bare, findingOf } from "./samples.ts";

/** The conditions of each branch that leaves a card, or `VALIDATE`. */
function branchesOf(plan: TaskPlan, card: CardPlan | null): (readonly string[])[] {
  if (!card) {
    const readyFor = (name: string): string[] => [...restartNeedsOf(plan, name), "robotIsReady"];
    const resumes = plan.cards.map(({ resumeAt }) => readyFor(resumeAt));
    return distinct([[...plan.preconditions, ...readyFor(plan.cards[0].name)], ...resumes]);
  }
  const failures = card.while.flatMap((held) =>
    restartsOf(plan, card).map((more) => [opposite(held), ...more]),
  );
  const listed = [...exitsOf(plan, card), ...(card.recovers ?? [])].map(({ when }) => when);
  return [...plan.failure.map((condition) => [condition]), ...failures, ...listed];
}

const distinct = (lists: (readonly string[])[]): (readonly string[])[] => [
  ...new Map(lists.map((list) => [list.join(), list])).values(),
];

/** What may be known when a card fails: nothing, or in a mission enough for a retry or a detour. */
function restartsOf(plan: TaskPlan, { name, otherwise }: CardPlan): (readonly string[])[] {
  return distinct([[], restartNeedsOf(plan, name), restartNeedsOf(plan, otherwise)]);
}

const factsMeeting = (conditions: readonly string[]): Facts =>
  Object.fromEntries(conditions.map((condition) => [factOf(condition), condition === factOf(condition)]));

function failuresOf(plan: TaskPlan, card: CardPlan | undefined): TaskEvent[] {
  const failed = { type: "card.failed", why: "it timed out" } as const;
  const known = card ? restartsOf(plan, card).slice(1) : [];
  return [failed, ...known.map((conditions) => ({ ...failed, facts: factsMeeting(conditions) }))];
}

function missionEventsOf({ cards }: TaskPlan): TaskEvent[] {
  return [
    { type: "intent.durable" },
    { type: "recover", finding: findingOf("OBJECT_UNKNOWN") },
    ...[...new Set(cards.map(({ resumeAt }) => resumeAt))].map(
      (card) => ({ type: "mission.resumed", card }) as const,
    ),
  ];
}

/** Each branch just met, then with each of its guards in turn the other way and unknown. */
function evidenceFor(plan: TaskPlan, card: CardPlan | null): Facts[] {
  const nothingKnown = factsOf(plan, card).map((fact): [string, Truth] => [fact, "unknown"]);
  return branchesOf(plan, card).flatMap((conditions) => {
    const met: Facts = { ...Object.fromEntries(nothingKnown), ...factsMeeting(conditions) };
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
    contextKey: ({ resumeAt, attempt, awaitsLedger }: TaskContext) => [resumeAt, attempt, awaitsLedger],
    samples: (snapshot): TaskEvent[] => [
      ...(evidence.get(stateOf(snapshot)) ?? []).map((facts) => ({ type: "evidence", facts }) as const),
      ...failuresOf(
        plan,
        plan.cards.find(({ state, name }) => stateOf(snapshot) === `${state}.${name}`),
      ),
      ...(plan.isMission ? missionEventsOf(plan) : []),
      { type: "task.suspend", forPerson: true },
      { type: "task.suspend", forPerson: false },
      ...bare("start", "task.resume", "person.abort"),
    ],
    kindOf(event: TaskEvent) {
      if ("facts" in event && event.facts) return describeFacts(event.facts);
      if (event.type === "mission.resumed") return event.card;
      return event.type === "task.suspend" && event.forPerson ? "for a person" : undefined;
    },
  };
}
