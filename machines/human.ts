import { emit, setup } from "xstate";
import type { HeardBy } from "./routing.ts";
import type { Signal } from "./signals.ts";

export type HumanEvent =
  | HeardBy<"human">
  | { type: "hold" }
  | { type: "takeover" }
  | { type: "handback" }
  | { type: "resume" }
  | { type: "reset" }
  | { type: "abort" };

/** A person's requests. Jogs count only in `DRIVING`. */
export const humanChart = setup({
  types: { events: {} as HumanEvent, emitted: {} as Signal },
  guards: {
    personHolds: ({ event }) => event.type === "lease.granted" && event.lease.holder === "human",
  },
  actions: {
    askHold: emit({ type: "fault", reason: "HOLD_REQUESTED" }),
    reportTakeover: emit({ type: "fault", reason: "TAKEOVER" }),
    askLease: emit({ type: "person.takeover" }),
    askResume: emit({ type: "person.resume" }),
    askReset: emit({ type: "person.reset" }),
    askAbort: emit({ type: "person.abort" }),
  },
}).createMachine({
  id: "human",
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
    WATCHING: {},
    CLAIMING: {
      on: {
        // A claim made before a reset is void, or handing it back would serve as the resume.
        reset: { target: "WATCHING", actions: "askReset" },
        handback: { target: "WATCHING", actions: "askResume" },
      },
    },
    DRIVING: {
      on: {
        takeover: {},
        "lease.revoked": "WATCHING",
        handback: { target: "WATCHING", actions: "askResume" },
      },
    },
  },
});
