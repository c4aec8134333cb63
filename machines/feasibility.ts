import { emit, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import { fault, type Signal } from "./signals.ts";

export type FeasibilityEvent =
  | HeardBy<"feasibility">
  | { type: "path.checked"; fit: "fits" | "slowed" | "bent" }
  | { type: "motion.blocked"; finding: Finding };

export const feasibilityChart = setup({
  types: { events: {} as FeasibilityEvent, emitted: {} as Signal },
  guards: {
    fitsAsItIs: ({ event }) => event.type === "path.checked" && event.fit === "fits",
    fitsWhenSlowed: ({ event }) => event.type === "path.checked" && event.fit === "slowed",
    fitsWhenBent: ({ event }) => event.type === "path.checked" && event.fit === "bent",
  },
  actions: {
    clearPath: emit({ type: "path.cleared" }),
    reportBlock: emit(({ event }) => fault((event as { finding: Finding }).finding)),
  },
}).createMachine({
  id: "feasibility",
  description: "How much of a motion may be sent. A checked path is followed only if this chart clears it.",
  initial: "TRACKING",
  on: {
    "path.checked": [
      { guard: "fitsAsItIs", target: ".TRACKING", actions: "clearPath" },
      { guard: "fitsWhenSlowed", target: ".SLOWING", actions: "clearPath" },
      { guard: "fitsWhenBent", target: ".BENDING", actions: "clearPath" },
    ],
    "motion.blocked": { target: ".BLOCKED", actions: "reportBlock" },
    "lease.granted": ".TRACKING",
  },
  states: {
    TRACKING: { description: "Motion is followed as it was proposed." },
    SLOWING: { description: "The last path fits only when it is slowed." },
    BENDING: { description: "The last path fits only when it is bent." },
    BLOCKED: {
      description: "No motion fits. No path is cleared until a new lease.",
      on: { "path.checked": {} },
    },
  },
});
