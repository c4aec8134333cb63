import { assign, emit, enqueueActions, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { fault, type Lease, type Mode, type Signal } from "./signals.ts";

export interface AuthorityContext {
  /** Shared by lease, queue and mode. It only ever rises. */
  readonly epoch: number;
  /** On offer or held. */
  readonly lease: Lease | null;
  readonly wanted: Pick<Lease, "holder" | "mode" | "resource"> | null;
  readonly mustRest: boolean;
  readonly compliant: boolean;
}

/** The executors' events come once every executor has said the same. */
export type AuthorityEvent =
  | HeardBy<"authority">
  | { type: "executor.released"; atRest: boolean }
  | { type: "executor.acknowledged"; lease: string; epoch: number; mode: Mode }
  | { type: "handoff.timeout"; finding: Finding }
  /** In a supervised run. */
  | { type: "permit.ended"; finding: Finding };

export const authorityChart = setup({
  types: { context: {} as AuthorityContext, events: {} as AuthorityEvent, emitted: {} as Signal },
  guards: {
    namesHolder: ({ event }) => event.type === "lease.request" && event.holder !== null,
    // A jammed arm may never rest, so in contact the acknowledgement is enough.
    hasSettled: ({ context: { compliant, mustRest, wanted }, event }) =>
      event.type === "executor.released" &&
      (event.atRest || (wanted?.resource !== "base" && (compliant || !mustRest))),
    matchesOffer: ({ context: { lease }, event }) =>
      event.type === "executor.acknowledged" &&
      event.lease === lease?.id &&
      event.epoch === lease.epoch &&
      event.mode === lease.mode,
  },
  actions: {
    revoke: enqueueActions(({ context: { lease, mustRest }, enqueue }) => {
      if (!lease) return;
      enqueue.emit({ type: "lease.revoked", lease });
      enqueue.assign({
        lease: null,
        mustRest: mustRest || lease.holder === "human" || lease.resource === "base",
      });
    }),
    noteRequest: assign(({ context, event }) =>
      event.type === "lease.request" && event.holder
        ? {
            wanted: { holder: event.holder, mode: event.mode, resource: event.resource ?? "arm" },
            mustRest: context.mustRest || event.settle === "rest",
          }
        : {},
    ),
    requireRest: assign({ mustRest: true }),
    advanceEpoch: assign({ epoch: ({ context }) => context.epoch + 1 }),
    offerNewEpoch: enqueueActions(({ context, enqueue }) => {
      if (!context.wanted) return;
      const epoch = context.epoch + 1;
      const lease: Lease = { id: `${context.wanted.resource}-${epoch}`, epoch, ...context.wanted };
      enqueue.assign({ epoch, lease, wanted: null });
      enqueue.emit({ type: "lease.offered", lease });
    }),
    grant: enqueueActions(({ context: { lease }, enqueue }) => {
      if (!lease) return;
      enqueue.assign({ mustRest: false, compliant: lease.mode !== "position" });
      enqueue.emit({ type: "lease.granted", lease });
    }),
    reportFinding: emit(({ event }) => fault((event as { finding: Finding }).finding)),
  },
}).createMachine({
  id: "authority",
  description: "Who may move the robot. Every change of holder goes through NONE.",
  context: { epoch: 0, lease: null, wanted: null, mustRest: false, compliant: false },
  initial: "NONE",
  on: {
    "lease.request": [
      { guard: "namesHolder", target: ".NONE.releasing", actions: ["revoke", "noteRequest"] },
      { target: ".NONE.idle", actions: "revoke" },
    ],
    "stop.latch": { target: ".NONE.latched", actions: ["revoke", "requireRest"] },
    "permit.ended": { target: ".NONE.idle", actions: ["revoke", "advanceEpoch", "reportFinding"] },
    "run.end": { target: ".NONE.closed", actions: "revoke" },
  },
  states: {
    NONE: {
      description: "Nobody holds the lease, so the gate brakes and holds.",
      initial: "idle",
      states: {
        idle: { description: "No handoff is under way." },
        releasing: {
          description:
            "The executor is to acknowledge that it holds nothing, and to be at rest where that is needed.",
          on: {
            "executor.released": { guard: "hasSettled", target: "offering" },
            "handoff.timeout": { target: "idle", actions: "reportFinding" },
          },
        },
        offering: {
          description: "A new epoch is on offer. The executor is to acknowledge its id, epoch and mode.",
          entry: "offerNewEpoch",
          on: {
            "executor.acknowledged": { guard: "matchesOffer", target: "#authority.HELD" },
            "handoff.timeout": { target: "idle", actions: ["revoke", "reportFinding"] },
          },
        },
        latched: {
          description: "A stop is latched, and requests for the lease are ignored.",
          on: {
            "lease.request": {},
            "permit.ended": { actions: ["advanceEpoch", "reportFinding"] },
            "stop.unlatch": "idle",
          },
        },
        closed: {
          description: "The run has ended, and no lease is given again.",
          on: { "lease.request": {}, "stop.latch": {}, "permit.ended": {} },
        },
      },
    },
    HELD: { description: "One holder has the lease, for one resource, mode and epoch.", entry: "grant" },
  },
});
