import { type AnyStateMachine, and, assign, emit, type MachineSnapshot, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { type CardBrief, type Facts, fault, type Phase, type Signal } from "./signals.ts";

/** A condition is a guard's name, or `not` and a name. */
type Conditions = readonly string[];

export interface CardPlan extends CardBrief {
  readonly state: Phase;
  readonly exits: readonly { readonly when: Conditions; readonly goto: string }[];
  readonly while: Conditions;
  /** Only a card with a timeout or with moves can fail by itself. */
  readonly timeoutS?: number;
  readonly moves: readonly unknown[];
  readonly tries: number;
  readonly otherwise: string;
  readonly resumeAt: string;
}

export interface TaskPlan {
  readonly cards: readonly CardPlan[];
  readonly preconditions: Conditions;
  readonly success: Conditions;
  readonly failure: Conditions;
}

export interface TaskContext {
  /** Null until the first card is entered. */
  readonly resumeAt: string | null;
  readonly attempt: number;
}

export type TaskEvent =
  | HeardBy<"task">
  | { type: "start" }
  | { type: "evidence"; facts: Facts }
  | { type: "card.failed"; why: string };

// The chart's shape comes from a cell file, so its states cannot be typed one by one.
// biome-ignore lint/suspicious/noExplicitAny: see above
type Built = any;
export type TaskSnapshot = MachineSnapshot<TaskContext, TaskEvent, Built, Built, string, Built, Built, Built>;
type Args = { context: TaskContext; event: TaskEvent };

const CONTACT_GUARDS = ["modeAcknowledged", "wrenchIsFresh", "contactEnvelopeValid"];

export const factOf = (condition: string): string => condition.replace(/^not /, "");
export const opposite = (condition: string): string =>
  condition === factOf(condition) ? `not ${condition}` : factOf(condition);
/** A guard is named by its conditions, so that a diagram of the chart shows them. */
const allOf = (conditions: Conditions): string | undefined =>
  [...new Set(conditions)].join(", ") || undefined;

/** A card's exits, with the evidence that no cell file can waive. */
export function exitsOf(plan: TaskPlan, card: CardPlan): { when: Conditions; goto: string }[] {
  return card.exits.flatMap(({ when, goto }) => {
    if (goto === "done") return [{ when: [...when, ...plan.success], goto }];
    const entersContact = plan.cards.find(({ name }) => name === goto)?.state === "CONTACT";
    if (!entersContact || card.state === "CONTACT") return [{ when, goto }];
    const own = when.filter((condition) => condition !== "poseInTolerance");
    return ["poseInTolerance", "touchConfirmed"].map((place) => ({
      when: [...own, place, ...CONTACT_GUARDS],
      goto,
    }));
  });
}

/** The facts that can move the chart on from a card, or from `VALIDATE`. */
export function factsOf(plan: TaskPlan, card: CardPlan | null): string[] {
  const conditions = card
    ? [...plan.failure, ...card.while, ...exitsOf(plan, card).flatMap(({ when }) => when)]
    : [...plan.preconditions, "robotIsReady"];
  return [...new Set(conditions.map(factOf))];
}

function namedGuards(plan: TaskPlan): Record<string, (args: Args) => boolean> {
  const facts = [null, ...plan.cards].flatMap((card) => factsOf(plan, card));
  const known = (fact: string, truth: boolean) => (args: Args) =>
    args.event.type === "evidence" && args.event.facts[fact] === truth;
  return Object.fromEntries([
    ...facts.map((fact) => [fact, known(fact, true)]),
    ...facts.map((fact) => [`not ${fact}`, known(fact, false)]),
    ["not started", ({ context }: Args) => context.resumeAt === null],
    ...plan.cards.flatMap(({ name, tries }) => [
      [`resumes at ${name}`, ({ context }: Args) => context.resumeAt === name],
      [`${name} has tries left`, ({ context }: Args) => context.attempt < tries],
    ]),
  ]);
}

/** The guards of several conditions, wherever a part of the chart names one. */
function jointGuards(part: object): [string, Built][] {
  return Object.entries(part).flatMap(([key, value]): [string, Built][] => {
    if (value && typeof value === "object") return jointGuards(value);
    return key === "guard" && value?.includes(", ") ? [[value, and(value.split(", "))]] : [];
  });
}

const goTo = (card: string): Built => ({
  target: card === "done" ? "#task.SUCCEEDED" : `#card-${card}`,
  reenter: true,
  actions: "firstTry",
});

/** Try again, then do what the card says. */
function onFailure(card: CardPlan, when: Conditions, why?: string): Built[] {
  const code = card.otherwise === "human" ? "NOT_VERIFIED" : "CARD_FAILED";
  const last = ["hold", "human"].includes(card.otherwise)
    ? { actions: { type: "giveUp", params: { code, card: card.name, why } } }
    : goTo(card.otherwise);
  const retry = {
    ...goTo(card.name),
    guard: allOf([...when, `${card.name} has tries left`]),
    actions: "nextTry",
  };
  return [...(card.tries > 1 ? [retry] : []), { ...last, guard: allOf(when) }];
}

function cardState(plan: TaskPlan, card: CardPlan): Built {
  const { name, holder, mode, usesPolicy, drains } = card;
  const giveUp = (condition: string): Built => ({
    guard: condition,
    actions: { type: "giveUp", params: { code: "SKILL_FAILED", card: name, why: `${condition} holds` } },
  });
  return {
    id: `card-${name}`,
    entry: [
      { type: "noteResumePoint", params: { card: card.resumeAt } },
      { type: "announceCard", params: { name, holder, mode, usesPolicy, drains } },
      { type: "askLease", params: { holder, mode } },
    ],
    exit: "announceLeft",
    on: {
      evidence: [
        ...plan.failure.map(giveUp),
        ...card.while.flatMap((held) => onFailure(card, [opposite(held)], `${held} no longer holds`)),
        ...exitsOf(plan, card).map(({ when, goto }) => ({ ...goTo(goto), guard: allOf(when) })),
      ],
      ...((card.timeoutS !== undefined || card.moves.length > 0) && { "card.failed": onFailure(card, []) }),
    },
  };
}

function phaseStates(plan: TaskPlan): Built {
  const phases: Built = {};
  for (const card of plan.cards) {
    phases[card.state] ??= { initial: card.name, states: {} };
    phases[card.state].states[card.name] = cardState(plan, card);
  }
  return phases;
}

function validateState(plan: TaskPlan): Built {
  const onward = (card: string, when: Conditions): Built => ({
    target: `#card-${card}`,
    guard: allOf([...when, "robotIsReady"]),
    actions: ["firstTry", "reportValidated"],
  });
  const resumePoints = [...new Set(plan.cards.map(({ resumeAt }) => resumeAt))];
  return {
    on: {
      evidence: [
        onward(plan.cards[0].name, ["not started", ...plan.preconditions]),
        ...resumePoints.map((card) => onward(card, [`resumes at ${card}`])),
      ],
    },
  };
}

function taskStates(plan: TaskPlan): Built {
  const held = { on: { "task.resume": "VALIDATE", "person.abort": "ABORT" } };
  const ended = {
    entry: { type: "askLease", params: { holder: null, mode: "position" } },
    on: { "task.suspend": {} },
  };
  const canSucceed = plan.cards.some(({ exits }) => exits.some(({ goto }) => goto === "done"));
  return {
    IDLE: { on: { start: "VALIDATE" } },
    VALIDATE: validateState(plan),
    ...phaseStates(plan),
    SAFE_HOLD: held,
    HUMAN_RECOVERY: held,
    ...(canSucceed && { SUCCEEDED: ended }),
    ABORT: ended,
  };
}

/** Builds the task chart from a skill's cards. Its hold states only follow fallback. */
export function taskChart(plan: TaskPlan): AnyStateMachine {
  const states = taskStates(plan);
  return setup({
    types: { context: {} as TaskContext, events: {} as TaskEvent, emitted: {} as Signal },
    guards: {
      ...namedGuards(plan),
      ...Object.fromEntries(jointGuards(states)),
      "for a person": ({ event }: Args) => event.type === "task.suspend" && event.forPerson,
    },
    actions: {
      firstTry: assign({ attempt: 1 }),
      nextTry: assign({ attempt: ({ context }) => context.attempt + 1 }),
      noteResumePoint: assign((_, params: { card: string }) => ({ resumeAt: params.card })),
      announceCard: emit(
        ({ context }, card: CardBrief): Signal => ({ type: "card.entered", card, attempt: context.attempt }),
      ),
      announceLeft: emit({ type: "card.left" }),
      askLease: emit(
        (_, params: Pick<CardBrief, "holder" | "mode">): Signal => ({
          type: "lease.request",
          ...params,
          settle: "clear",
        }),
      ),
      reportValidated: emit({ type: "task.validated" }),
      giveUp: emit(({ event }, params: { code: Finding["code"]; card: string; why?: string }) => {
        const why = event.type === "card.failed" ? event.why : params.why;
        return fault({ code: params.code, subject: params.card, message: `${params.card}: ${why}.` });
      }),
    },
  }).createMachine({
    id: "task",
    context: { resumeAt: null, attempt: 1 },
    initial: "IDLE",
    on: { "task.suspend": [{ guard: "for a person", target: ".HUMAN_RECOVERY" }, { target: ".SAFE_HOLD" }] },
    states,
  });
}
