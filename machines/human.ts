import { emit, setup } from "xstate";
import type { HeardBy } from "./routing.ts";
import type { Resource, Signal } from "./signals.ts";

export type HumanEvent =
  | HeardBy<"human">
  | { type: "hold" }
  | { type: "takeover" }
  /** A jog is for the resource that the person does not hold. */
  | { type: "switch"; resource: Resource }
  | { type: "handback" }
  | { type: "resume" }
  | { type: "reset" }
  | { type: "abort" };

export const humanChart = setup({
  types: { events: {} as HumanEvent, emitted: {} as Signal },
  guards: {
    personHolds: ({ event }) => event.type === "lease.granted" && event.lease.holder === "human",
  },
  actions: {
    askHold: emit({ type: "fault", reason: "HOLD_REQUESTED" }),
    reportTakeover: emit({ type: "fault", reason: "TAKEOVER" }),
    askLease: emit({ type: "person.takeover" }),
    askOtherLease: emit(({ event }) => ({
      type: "lease.request" as const,
      holder: "human" as const,
      mode: "position" as const,
      settle: "rest" as const,
      resource: (event as { resource: Resource }).resource,
    })),
    askResume: emit({ type: "person.resume" }),
    askReset: emit({ type: "person.reset" }),
    askAbort: emit({ type: "person.abort" }),
  },
}).createMachine({
  id: "human",
  description: "A person's requests: hold, take over, hand back, resume, reset and abort.",
  initial: "WATCHING",
  on: {
    hold: { target: ".WATCHING", actions: "askHold" },
    takeover: { target: ".CLAIMING", actions: ["reportTakeover", "askLease"] },
    resume: { target: ".WATCHING", actions: "askResume" },
    reset: { actions: "askReset" },
    "lease.granted": { guard: "personHolds", target: ".DRIVING" },
    abort: { target: ".WATCHING", actions: "askAbort" },
  },
  states: {
    WATCHING: { description: "No person has the lease, or asks for it." },
    CLAIMING: {
      description: "A person has asked for the lease, and waits for the handoff.",
      on: {
        // A claim made before a reset is void, or handing it back would serve as the resume.
        reset: { target: "WATCHING", actions: "askReset" },
        handback: { target: "WATCHING", actions: "askResume" },
      },
    },
    DRIVING: {
      description: "A person has the lease. Only here do jogs count.",
      on: {
        takeover: {},
        switch: { target: "CLAIMING", actions: "askOtherLease" },
        "lease.revoked": "WATCHING",
        handback: { target: "WATCHING", actions: "askResume" },
      },
    },
  },
});
