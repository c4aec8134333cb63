import { type AnyStateMachine, and, assign, emit, type MachineSnapshot, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { type CardBrief, type Facts, fault, type Phase, type Signal } from "./signals.ts";
import { describeCard, PHASE_DESCRIPTIONS } from "./task-descriptions.ts";

/** A condition is a guard's name, or `not` and a name. */
type Conditions = readonly string[];

/** Evidence that ends a mission's card in `RECOVER_REQUIRED`. The last condition is the one to report. */
export interface Recovery {
  readonly when: Conditions;
  readonly code: Finding["code"];
}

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
  /** In a mission: the evidence for every way into this card, be it an exit, a retry or a resume. */
  readonly needs?: Conditions;
  readonly recovers?: readonly Recovery[];
}

export interface TaskPlan {
  readonly cards: readonly CardPlan[];
  readonly preconditions: Conditions;
  readonly success: Conditions;
  readonly failure: Conditions;
  /** A mission gives up in `RECOVER_REQUIRED`, and neither retries nor resumes with its object unknown. */
  readonly isMission?: boolean;
}

export interface TaskContext {
  /** Null until the first card is entered. */
  readonly resumeAt: string | null;
  readonly attempt: number;
  /** In a mission: the card's intent is not yet durable, so its lease has not been asked for. */
  readonly awaitsLedger?: boolean;
}

export type TaskEvent =
  | HeardBy<"task">
  | { type: "start" }
  /** `details` says, by fact, what was seen. */
  | { type: "evidence"; facts: Facts; details?: Readonly<Record<string, string>> }
  | { type: "card.failed"; why: string; facts?: Facts }
  /** In a mission: the ledger has the card's intent. */
  | { type: "intent.durable" }
  /** In a mission, before `start`: where an earlier run left off. */
  | { type: "mission.resumed"; card: string }
  /** In a mission: only a person can say how to go on. */
  | { type: "recover"; finding: Finding };

// The chart's shape comes from a cell file, so its states cannot be typed one by one.
// biome-ignore lint/suspicious/noExplicitAny: see above
type Built = any;
export type TaskSnapshot = MachineSnapshot<TaskContext, TaskEvent, Built, Built, string, Built, Built, Built>;
type Args = { context: TaskContext; event: TaskEvent };

interface GiveUp {
  readonly code: Finding["code"];
  readonly card: string;
  readonly why?: string;
  /** Whose detail, if the evidence has one, takes the place of `why`. */
  readonly fact?: string;
}

const GIVE_UP_LEASE = { type: "askLease", params: { holder: null, mode: "position" } };
const CONTACT_GUARDS = ["modeAcknowledged", "wrenchIsFresh", "contactEnvelopeValid"];

export const factOf = (condition: string): string => condition.replace(/^not /, "");
export const opposite = (condition: string): string =>
  condition === factOf(condition) ? `not ${condition}` : factOf(condition);
/** A guard is named by its conditions, so that a diagram of the chart shows them. */
const allOf = (conditions: Conditions): string | undefined =>
  [...new Set(conditions)].join(", ") || undefined;

const needsOf = (plan: TaskPlan, card: string): Conditions =>
  plan.cards.find(({ name }) => name === card)?.needs ?? [];

/** The evidence to start at a card, to resume at it, or to go to it after a failure. */
export function restartNeedsOf(plan: TaskPlan, card: string): Conditions {
  return plan.isMission ? ["objectKnown", ...needsOf(plan, card)] : [];
}

/** A card's exits, with the evidence that no cell file can waive. */
export function exitsOf(plan: TaskPlan, card: CardPlan): { when: Conditions; goto: string }[] {
  return card.exits.flatMap(({ when: written, goto }) => {
    const when = [...written, ...needsOf(plan, goto)];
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
    ? [
        ...plan.failure,
        ...card.while,
        ...[...exitsOf(plan, card), ...(card.recovers ?? [])].flatMap(({ when }) => when),
        ...[card.name, card.otherwise].flatMap((name) => restartNeedsOf(plan, name)),
      ]
    : [
        ...plan.preconditions,
        "robotIsReady",
        ...plan.cards.flatMap(({ name }) => restartNeedsOf(plan, name)),
      ];
  return [...new Set(conditions.map(factOf))];
}

function namedGuards(plan: TaskPlan): Record<string, (args: Args) => boolean> {
  const facts = [null, ...plan.cards].flatMap((card) => factsOf(plan, card));
  const known = (fact: string, truth: boolean) => (args: Args) =>
    "facts" in args.event && args.event.facts?.[fact] === truth;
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

const givingUp = (plan: TaskPlan, params: GiveUp): Built => ({
  ...(plan.isMission && { target: "#task.RECOVER_REQUIRED" }),
  actions: { type: "giveUp", params },
});

/** Try again, then do what the card says. */
function onFailure(plan: TaskPlan, card: CardPlan, when: Conditions, why?: string): Built[] {
  const code = card.otherwise === "human" ? "NOT_VERIFIED" : "CARD_FAILED";
  const giveUp = { ...givingUp(plan, { code, card: card.name, why }), guard: allOf(when) };
  const detour = {
    ...goTo(card.otherwise),
    guard: allOf([...when, ...restartNeedsOf(plan, card.otherwise)]),
  };
  const last = ["hold", "human"].includes(card.otherwise)
    ? [giveUp]
    : [detour, ...(plan.isMission ? [giveUp] : [])];
  const retry = {
    ...goTo(card.name),
    guard: allOf([...when, ...restartNeedsOf(plan, card.name), `${card.name} has tries left`]),
    actions: "nextTry",
  };
  return [...(card.tries > 1 ? [retry] : []), ...last];
}

function cardState(plan: TaskPlan, card: CardPlan): Built {
  const { name, holder, mode, resource, usesPolicy, drains } = card;
  const giveUp = (condition: string): Built => ({
    guard: condition,
    ...givingUp(plan, { code: "SKILL_FAILED", card: name, why: `${condition} holds` }),
  });
  const recover = ({ when, code }: Recovery): Built => {
    const seen = when[when.length - 1];
    return { guard: allOf(when), ...givingUp(plan, { code, card: name, why: seen, fact: factOf(seen) }) };
  };
  const askLease = { type: "askLease", params: { holder, mode, ...(resource && { resource }) } };
  const awaitsLedger = plan.isMission && holder !== null;
  return {
    id: `card-${name}`,
    description: describeCard(card),
    entry: [
      { type: "noteResumePoint", params: { card: card.resumeAt } },
      {
        type: "announceCard",
        params: { name, holder, mode, ...(resource && { resource }), usesPolicy, drains },
      },
      ...(awaitsLedger ? [GIVE_UP_LEASE, "awaitLedger"] : [askLease]),
    ],
    exit: awaitsLedger ? ["announceLeft", "endWait"] : "announceLeft",
    on: {
      ...(awaitsLedger && {
        "intent.durable": { guard: "awaits the ledger", actions: ["endWait", askLease] },
      }),
      evidence: [
        ...(card.recovers ?? []).map(recover),
        ...plan.failure.map(giveUp),
        ...card.while.flatMap((held) => onFailure(plan, card, [opposite(held)], `${held} no longer holds`)),
        ...exitsOf(plan, card).map(({ when, goto }) => ({ ...goTo(goto), guard: allOf(when) })),
      ],
      ...((card.timeoutS !== undefined || card.moves.length > 0) && {
        "card.failed": onFailure(plan, card, []),
      }),
    },
  };
}

function phaseStates(plan: TaskPlan): Built {
  const phases: Built = {};
  for (const card of plan.cards) {
    phases[card.state] ??= { description: PHASE_DESCRIPTIONS[card.state], initial: card.name, states: {} };
    phases[card.state].states[card.name] = cardState(plan, card);
  }
  return phases;
}

function validateState(plan: TaskPlan): Built {
  const onward = (card: string, when: Conditions): Built => ({
    target: `#card-${card}`,
    guard: allOf([...when, ...restartNeedsOf(plan, card), "robotIsReady"]),
    actions: ["firstTry", "reportValidated"],
  });
  const resumePoints = [...new Set(plan.cards.map(({ resumeAt }) => resumeAt))];
  return {
    description: "It waits for the evidence to start, or to resume at a card.",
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
    entry: GIVE_UP_LEASE,
    on: { "task.suspend": {}, ...(plan.isMission && { recover: {} }) },
  };
  const canSucceed = plan.cards.some(({ exits }) => exits.some(({ goto }) => goto === "done"));
  return {
    IDLE: {
      description: "The task has not started.",
      on: { start: "VALIDATE", ...(plan.isMission && { "mission.resumed": { actions: "noteRestart" } }) },
    },
    VALIDATE: validateState(plan),
    ...phaseStates(plan),
    SAFE_HOLD: { description: "Fallback has suspended the task.", ...held },
    HUMAN_RECOVERY: { description: "The task is suspended for a person.", ...held },
    ...(plan.isMission && {
      RECOVER_REQUIRED: {
        description: "The mission cannot go on by itself. A person resumes or aborts it.",
        on: { ...held.on, "task.suspend": {} },
      },
    }),
    ...(canSucceed && { SUCCEEDED: { description: "The evidence of success held.", ...ended } }),
    ABORT: { description: "A person gave the task up.", ...ended },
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
      "awaits the ledger": ({ context }: Args) => context.awaitsLedger === true,
      "for a person": ({ event }: Args) => event.type === "task.suspend" && event.forPerson,
    },
    actions: {
      firstTry: assign({ attempt: 1 }),
      awaitLedger: assign({ awaitsLedger: true }),
      endWait: assign({ awaitsLedger: undefined }),
      nextTry: assign({ attempt: ({ context }) => context.attempt + 1 }),
      noteResumePoint: assign((_, params: { card: string }) => ({ resumeAt: params.card })),
      announceCard: emit(
        ({ context }, card: CardBrief): Signal => ({ type: "card.entered", card, attempt: context.attempt }),
      ),
      announceLeft: emit({ type: "card.left" }),
      askLease: emit(
        (_, params: Pick<CardBrief, "holder" | "mode" | "resource">): Signal => ({
          type: "lease.request",
          ...params,
          settle: "clear",
        }),
      ),
      reportValidated: emit({ type: "task.validated" }),
      noteRestart: assign(({ event }) => (event.type === "mission.resumed" ? { resumeAt: event.card } : {})),
      reportFinding: emit(({ event }) => fault((event as { finding: Finding }).finding)),
      giveUp: emit(({ event }, params: GiveUp) => {
        const detail = event.type === "evidence" && params.fact ? event.details?.[params.fact] : undefined;
        const why = event.type === "card.failed" ? event.why : (detail ?? params.why);
        return fault({ code: params.code, subject: params.card, message: `${params.card}: ${why}.` });
      }),
    },
  }).createMachine({
    id: "task",
    description:
      "Which card of the skill is in force. Evidence moves it on, and unknown never counts as true.",
    context: { resumeAt: null, attempt: 1 },
    initial: "IDLE",
    on: {
      "task.suspend": [{ guard: "for a person", target: ".HUMAN_RECOVERY" }, { target: ".SAFE_HOLD" }],
      ...(plan.isMission && { recover: { target: ".RECOVER_REQUIRED", actions: "reportFinding" } }),
    },
    states,
  });
}
