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
    reportAnomaly: emit(({ event }): Signal => fault((event as { finding: Finding }).finding)),
  },
});

const toIdle = { guard: "leaseIsStiff", target: "IDLE" } as const;
const toApproach = { guard: "leaseIsCompliant", target: "APPROACH" } as const;
/** A touch outlives a handoff. What the last holder made of it does not. */
const toConfirmed = { guard: "leaseIsCompliant", target: "CONTACT_CONFIRMED" } as const;
const toRetreat = { target: "RETREAT", actions: "reportAnomaly" } as const;
/** The ways out of every state in which a part is being fitted. */
const leaving = { anomaly: toRetreat, "lease.granted": [toIdle, toConfirmed] } as const;
const toRecovery = { "hole.missed": "SEARCH", "part.wedged": "UNWEDGE" } as const;

export const contactChart = contact.createMachine({
  id: "contact",
  description: "How the tool meets the world, under any holder's compliant lease.",
  initial: "IDLE",
  states: {
    IDLE: {
      description: "No contact is expected: the last lease, if any, is in position mode.",
      on: { "lease.granted": toApproach },
    },
    APPROACH: {
      description: "The lease is compliant, and nothing is touched.",
      on: { "touch.sensed": "CONTACT_CANDIDATE", anomaly: toRetreat, "lease.granted": toIdle },
    },
    CONTACT_CANDIDATE: {
      description: "A force is sensed, and is not yet known to be a touch.",
      on: {
        "touch.confirmed": "CONTACT_CONFIRMED",
        "touch.faded": "APPROACH",
        anomaly: toRetreat,
        "lease.granted": toIdle,
      },
    },
    CONTACT_CONFIRMED: {
      description: "The touch has lasted, and pushes against the tool.",
      on: {
        "part.misaligned": "ALIGN",
        "part.aligned": "INSERT",
        "touch.faded": "APPROACH",
        anomaly: toRetreat,
        "lease.granted": toIdle,
      },
    },
    ALIGN: {
      description: "A sideways force acts, and the part gives way to it.",
      on: { "part.aligned": "INSERT", ...toRecovery, ...leaving },
    },
    INSERT: {
      description: "The sideways force is low, and the part advances.",
      on: { "part.misaligned": "ALIGN", "part.seated": "SEATED", ...toRecovery, ...leaving },
    },
    SEARCH: {
      description: "The part stands on the rim, and spirals to find the hole.",
      on: { "hole.found": "ALIGN", ...leaving },
    },
    UNWEDGE: {
      description: "The part is stuck short of its seat. It draws back and turns.",
      on: { "part.freed": "ALIGN", ...leaving },
    },
    SEATED: { description: "The seating rule is met.", on: leaving },
    RETREAT: {
      description: "After an anomaly this owner sends nothing more. Fallback makes the retreat.",
      on: { "lease.granted": [toIdle, toApproach] },
    },
  },
});

export type ContactState = SnapshotFrom<typeof contactChart>["value"];
