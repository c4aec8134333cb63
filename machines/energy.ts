import { emit, type SnapshotFrom, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import type { Signal } from "./signals.ts";

export type EnergyEvent =
  | HeardBy<"energy">
  | { type: "account.broken" }
  | { type: "energy.gained" }
  | { type: "energy.persisted"; finding: Finding };

/** The verdict of the energy account under one lease. It never gets better while that lasts. */
export const energyChart = setup({
  types: { events: {} as EnergyEvent, emitted: {} as Signal },
  actions: { overrule: emit((_, finding: Finding): Signal => ({ type: "anomaly", finding })) },
}).createMachine({
  id: "energy",
  initial: "PASSIVE",
  states: {
    PASSIVE: { on: { "energy.gained": "DAMPING", "account.broken": "UNRESOLVED" } },
    UNRESOLVED: { on: { "energy.gained": "DAMPING", "lease.revoked": "PASSIVE" } },
    DAMPING: {
      on: {
        "energy.persisted": {
          target: "ACTIVE",
          actions: { type: "overrule", params: ({ event }): Finding => event.finding },
        },
        "lease.revoked": "PASSIVE",
      },
    },
    // Its own retreat revokes the lease at once, and must not wipe the verdict.
    ACTIVE: { on: { "lease.granted": "PASSIVE" } },
  },
});

export type EnergyVerdict = SnapshotFrom<typeof energyChart>["value"];
