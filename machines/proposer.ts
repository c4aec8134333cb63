import { assign, emit, setup } from "xstate";
import { type Finding, REASONS } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { type CardBrief, fault, type Signal } from "./signals.ts";

export interface ProposerContext {
  readonly card: CardBrief | null;
  /** Why the policy is not available. */
  readonly loss: Finding;
}

export type ProposerEvent =
  | HeardBy<"proposer">
  | { type: "link.ready" }
  | { type: "link.lost"; finding: Finding }
  | { type: "handshake.overdue" }
  | { type: "queue.low" }
  | { type: "queue.dry" }
  | { type: "reply.overdue" }
  | { type: "chunk.admitted" }
  | { type: "chunk.refused"; finding: Finding; actionsRemain: boolean };

const NOT_CONNECTED: Finding = { code: "POLICY_LOST", message: "No policy is connected." };

export const proposerChart = setup({
  types: { context: {} as ProposerContext, events: {} as ProposerEvent, emitted: {} as Signal },
  guards: {
    cardNeedsPolicy: ({ context }) => context.card?.usesPolicy === true,
    newCardNeedsPolicy: ({ event }) => event.type === "card.entered" && event.card.usesPolicy,
    leaseIsForCard: ({ context: { card }, event }) =>
      event.type === "lease.granted" && card?.usesPolicy === true && event.lease.holder === card.holder,
    isNewCause: ({ context, event }) =>
      event.type === "link.lost" &&
      (context.loss.message === NOT_CONNECTED.message || event.finding.code !== context.loss.code),
    cardDrains: ({ context }) => context.card?.drains === true,
    goodActionsRemain: ({ event }) =>
      event.type === "chunk.refused" &&
      event.actionsRemain &&
      REASONS[event.finding.code].debounce === "queue",
  },
  actions: {
    noteCard: assign({ card: ({ event }) => (event.type === "card.entered" ? event.card : null) }),
    noteLoss: assign({ loss: ({ event }) => (event.type === "link.lost" ? event.finding : NOT_CONNECTED) }),
    ask: emit({ type: "policy.ask" }),
    askHandshake: emit({ type: "policy.handshake" }),
    reportUp: emit({ type: "policy.restored" }),
    reportDown: emit({ type: "policy.down" }),
    reportDrained: emit({ type: "queue.drained" }),
    reportLoss: emit(({ context }) => fault(context.loss)),
    countOnly: emit(
      ({ event }) => ({ type: "notice", finding: (event as { finding: Finding }).finding }) as const,
    ),
    reportRefusal: emit(({ event }) => fault((event as { finding: Finding }).finding)),
  },
}).createMachine({
  id: "proposer",
  description: "When to ask the policy, and whether its chunks may enter.",
  context: { card: null, loss: NOT_CONNECTED },
  initial: "DEGRADED",
  on: {
    "card.entered": { actions: "noteCard" },
    "card.left": { actions: "noteCard" },
  },
  states: {
    DEGRADED: {
      description: "No policy is available until a handshake succeeds.",
      on: {
        "link.ready": { target: "READY", actions: ["noteLoss", "reportUp"] },
        "link.lost": { guard: "isNewCause", actions: ["noteLoss", "countOnly"] },
        "handshake.overdue": { actions: "askHandshake" },
        "card.entered": { guard: "newCardNeedsPolicy", actions: ["noteCard", "reportLoss"] },
        "policy.close": { actions: "reportDrained" },
      },
    },
    READY: {
      description: "The policy is connected, and no lease is for a card that uses it.",
      on: {
        "lease.granted": { guard: "leaseIsForCard", target: "FEEDING" },
        "link.lost": [
          { guard: "cardNeedsPolicy", target: "DEGRADED", actions: ["noteLoss", "reportDown", "reportLoss"] },
          { target: "DEGRADED", actions: ["noteLoss", "reportDown"] },
        ],
        "policy.close": { target: "DEGRADED", actions: ["reportDown", "reportDrained"] },
      },
    },
    FEEDING: {
      description: "The card uses the policy. Only here is admission open.",
      initial: "stocked",
      on: {
        "lease.revoked": "READY",
        "link.lost": [
          { guard: "cardDrains", target: "DRAINING", actions: ["noteLoss", "reportDown", "reportLoss"] },
          { target: "DEGRADED", actions: ["noteLoss", "reportDown", "reportLoss"] },
        ],
        "policy.close": { target: "DEGRADED", actions: ["reportDown", "reportDrained"] },
        "chunk.admitted": ".stocked",
        "chunk.refused": [
          { guard: "goodActionsRemain", target: ".stocked", actions: "countOnly" },
          { target: ".stocked", actions: "reportRefusal" },
        ],
      },
      states: {
        stocked: {
          description: "No reply is awaited. It asks when the queue runs low.",
          on: { "queue.low": { target: "asking", actions: "ask" } },
        },
        asking: {
          description: "An observation is sent, and its chunk is awaited.",
          on: { "reply.overdue": { actions: "ask" } },
        },
      },
    },
    DRAINING: {
      description: "The policy is lost, and the actions already admitted play out.",
      on: {
        "queue.dry": { target: "DEGRADED", actions: "reportDrained" },
        "lease.revoked": { target: "DEGRADED", actions: "reportDrained" },
      },
    },
  },
});
