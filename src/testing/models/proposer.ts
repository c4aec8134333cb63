import type { ProposerContext, ProposerEvent } from "../../../machines/proposer.ts";
import type { CardBrief } from "../../../machines/signals.ts";
import type { Abstraction } from "../model.ts";
import { bare, findingOf, grantTo, leaseOf } from "./samples.ts";

const CARDS: readonly CardBrief[] = [
  { name: "drain", holder: "proposer", mode: "position", usesPolicy: true, drains: true },
  { name: "purge", holder: "proposer", mode: "position", usesPolicy: true, drains: false },
  { name: "idle", holder: null, mode: "position", usesPolicy: false, drains: false },
];

const cardKind = ({ usesPolicy, drains }: CardBrief): string =>
  usesPolicy ? `that ${drains ? "drains" : "purges"}` : "with no policy";

/** Of a card only its terms count, and of a loss only its cause. */
export const proposerModel: Abstraction = {
  contextKey: ({ card, loss }: ProposerContext) => [card && cardKind(card), loss],
  samples: (): ProposerEvent[] => [
    ...bare("link.ready", "handshake.overdue", "queue.low", "queue.dry", "reply.overdue", "chunk.admitted"),
    ...CARDS.map((card) => ({ type: "card.entered", card, attempt: 1 }) as const),
    grantTo("proposer"),
    grantTo("fallback"),
    { type: "lease.revoked", lease: leaseOf("proposer") },
    { type: "link.lost", finding: findingOf("POLICY_LOST") },
    { type: "link.lost", finding: findingOf("POLICY_ERROR") },
    { type: "chunk.refused", finding: findingOf("NON_FINITE"), actionsRemain: true },
    { type: "chunk.refused", finding: findingOf("NON_FINITE"), actionsRemain: false },
    { type: "chunk.refused", finding: findingOf("LOW_CONFIDENCE"), actionsRemain: true },
    ...bare("card.left", "policy.close"),
  ],
  kindOf(event: ProposerEvent) {
    if (event.type === "card.entered") return cardKind(event.card);
    if (event.type === "lease.granted") return event.lease.holder;
    if (event.type === "link.lost") return event.finding.code;
    if (event.type !== "chunk.refused") return undefined;
    return `${event.finding.code} with ${event.actionsRemain ? "" : "no "}actions left`;
  },
};
