import type { FallbackContext, FallbackEvent } from "../../../machines/fallback.ts";
import type { ReasonCode } from "../../../machines/reasons.ts";
import type { Abstraction } from "../model.ts";
import { bare, grantTo } from "./samples.ts";

/** One for each response with and without a person, and those that a guard names. */
const SAMPLE_REASONS: readonly ReasonCode[] = [
  "POLICY_LOST",
  "PROPOSER_FAILED",
  "POSITION_LIMIT",
  "STATE_DIVERGED",
  "ARM_DISPLACED",
  "ACK_TIMEOUT",
  "HOLD_REQUESTED",
  "TAKEOVER",
  "FORCE_LIMIT",
  "STALE_STATE",
  "EXTERNAL_STOP",
];

/** A budget counts up to its bound and no further. */
export const fallbackModel: Abstraction = {
  contextKey: ({ bounds, severity, needsPerson, policyUp, recoveries, replans }: FallbackContext) => [
    severity,
    needsPerson,
    policyUp,
    Math.min(recoveries, bounds.maxRecoveries),
    Math.min(replans, bounds.maxReplans),
  ],
  samples: (): FallbackEvent[] => [
    ...SAMPLE_REASONS.map((reason) => ({ type: "fault", reason }) as const),
    grantTo("fallback"),
    grantTo("proposer"),
    ...bare("safety.cleared", "task.validated", "policy.restored", "policy.down", "queue.drained"),
    ...bare("person.takeover", "person.resume", "rest.confirmed", "window.passed", "retreat.ended"),
    ...bare("episode.started"),
  ],
  kindOf(event: FallbackEvent) {
    if (event.type === "fault") return event.reason;
    return event.type === "lease.granted" ? event.lease.holder : undefined;
  },
};
