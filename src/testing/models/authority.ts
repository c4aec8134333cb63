import type { AuthorityContext, AuthorityEvent } from "../../../machines/authority.ts";
import type { Lease } from "../../../machines/signals.ts";
import type { Abstraction } from "../model.ts";
import { bare, findingOf } from "./samples.ts";

/** The right one, and one that is wrong in each field. */
function acknowledgementsOf({ id, epoch, mode }: Lease): AuthorityEvent[] {
  const right = { type: "executor.acknowledged", lease: id, epoch, mode } as const;
  const otherMode = mode === "position" ? "admittance" : "position";
  return [right, { ...right, lease: "other" }, { ...right, epoch: epoch - 1 }, { ...right, mode: otherMode }];
}

/** Epochs and lease ids are left out: guards only compare them with the offer's. */
export const authorityModel: Abstraction = {
  contextKey: ({ lease, wanted, mustRest, compliant }: AuthorityContext) => [
    lease && [lease.holder, lease.mode, lease.resource],
    wanted,
    mustRest,
    compliant,
  ],
  samples: ({ context: { lease } }): AuthorityEvent[] => [
    { type: "lease.request", holder: "proposer", mode: "position", settle: "clear" },
    { type: "lease.request", holder: "proposer", mode: "admittance", settle: "clear" },
    { type: "lease.request", holder: "fallback", mode: "position", settle: "rest" },
    { type: "lease.request", holder: "human", mode: "position", settle: "rest" },
    { type: "lease.request", holder: "task", mode: "position", settle: "clear", resource: "base" },
    { type: "lease.request", holder: null, mode: "position", settle: "clear" },
    { type: "executor.released", atRest: true },
    { type: "executor.released", atRest: false },
    ...(lease ? acknowledgementsOf(lease) : []),
    { type: "handoff.timeout", finding: findingOf("ACK_TIMEOUT") },
    { type: "handoff.timeout", finding: findingOf("NOT_AT_REST") },
    { type: "permit.ended", finding: findingOf("PERMIT_ENDED") },
    ...bare("stop.latch", "stop.unlatch", "run.end"),
  ],
  kindOf(event: AuthorityEvent, { context: { lease } }) {
    if (event.type === "lease.request" && event.resource === "base") return `${event.holder} base`;
    if (event.type === "lease.request") return event.holder ? `${event.holder} ${event.mode}` : "nobody";
    if (event.type === "executor.released") return event.atRest ? "at rest" : "moving";
    if (event.type === "handoff.timeout") return event.finding.code;
    if (event.type !== "executor.acknowledged") return undefined;
    if (event.lease !== lease?.id) return "of another lease";
    if (event.epoch !== lease.epoch) return "of another epoch";
    return event.mode === lease.mode ? undefined : "of another mode";
  },
};
