import { emit, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { fault, type Signal } from "./signals.ts";

export type SafetyEvent = HeardBy<"safety"> | { type: "trip"; finding: Finding } | { type: "inputs.clear" };

export const safetyChart = setup({
  types: { events: {} as SafetyEvent, emitted: {} as Signal },
  actions: {
    reportTrip: emit(({ event }) => fault((event as { finding: Finding }).finding)),
    reportClear: emit({ type: "safety.cleared" }),
  },
}).createMachine({
  id: "safety",
  description:
    "Mirrors stop inputs and watchdogs. A trip latches until its cause is gone and a person resets.",
  initial: "CLEAR",
  on: { trip: { target: ".TRIPPED", actions: "reportTrip" } },
  states: {
    CLEAR: { description: "No stop input or watchdog has tripped." },
    TRIPPED: {
      description: "A stop input or a watchdog has tripped, and has not cleared.",
      on: { "inputs.clear": "AWAITING_RESET" },
    },
    AWAITING_RESET: {
      description: "The cause is gone. The trip stays latched until a person resets.",
      on: { "person.reset": { target: "CLEAR", actions: "reportClear" } },
    },
  },
});
