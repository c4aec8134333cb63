import { emit, type SnapshotFrom, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { fault, type Signal } from "./signals.ts";

export type ContactEvent =
  | HeardBy<"contact">
  | { type: "touch.sensed" }
  | { type: "touch.faded" }
  | { type: "touch.confirmed" }
  | { type: "part.misaligned" }
  | { type: "part.aligned" }
  | { type: "hole.missed" }
  | { type: "hole.found" }
  | { type: "part.wedged" }
  | { type: "part.freed" }
  | { type: "part.seated" };

const contact = setup({
  types: { events: {} as ContactEvent, emitted: {} as Signal },
  guards: {
    leaseIsCompliant: ({ event }): boolean =>
      event.type === "lease.granted" && event.lease.mode !== "position",
    leaseIsStiff: ({ event }): boolean => event.type === "lease.granted" && event.lease.mode === "position",
  },
  actions: {
    reportAnomaly: emit((_, finding: Finding): Signal => fault(finding)),
  },
});

const toIdle = { guard: "leaseIsStiff", target: "IDLE" } as const;
const toApproach = { guard: "leaseIsCompliant", target: "APPROACH" } as const;
/** A touch outlives a handoff. What the last holder made of it does not. */
const toConfirmed = { guard: "leaseIsCompliant", target: "CONTACT_CONFIRMED" } as const;
const toRetreat = {
  target: "RETREAT",
  actions: {
    type: "reportAnomaly",
    params: ({ event }: { event: { finding: Finding } }): Finding => event.finding,
  },
} as const;
/** The ways out of every state in which a part is being fitted. */
const leaving = { anomaly: toRetreat, "lease.granted": [toIdle, toConfirmed] } as const;
const toRecovery = { "hole.missed": "SEARCH", "part.wedged": "UNWEDGE" } as const;

/** How the tool meets the world, under any holder's compliant lease. */
export const contactChart = contact.createMachine({
  id: "contact",
  initial: "IDLE",
  states: {
    IDLE: { on: { "lease.granted": toApproach } },
    APPROACH: {
      on: { "touch.sensed": "CONTACT_CANDIDATE", anomaly: toRetreat, "lease.granted": toIdle },
    },
    CONTACT_CANDIDATE: {
      on: {
        "touch.confirmed": "CONTACT_CONFIRMED",
        "touch.faded": "APPROACH",
        anomaly: toRetreat,
        "lease.granted": toIdle,
      },
    },
    CONTACT_CONFIRMED: {
      on: {
        "part.misaligned": "ALIGN",
        "part.aligned": "INSERT",
        "touch.faded": "APPROACH",
        anomaly: toRetreat,
        "lease.granted": toIdle,
      },
    },
    ALIGN: { on: { "part.aligned": "INSERT", ...toRecovery, ...leaving } },
    INSERT: { on: { "part.misaligned": "ALIGN", "part.seated": "SEATED", ...toRecovery, ...leaving } },
    SEARCH: { on: { "hole.found": "ALIGN", ...leaving } },
    UNWEDGE: { on: { "part.freed": "ALIGN", ...leaving } },
    SEATED: { on: leaving },
    // Fallback makes the retreat. Here it means that this owner sends nothing more.
    RETREAT: { on: { "lease.granted": [toIdle, toApproach] } },
  },
});

export type ContactState = SnapshotFrom<typeof contactChart>["value"];
