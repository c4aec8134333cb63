import { emit, type SnapshotFrom, setup } from "xstate";
import type { Finding } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import type { Signal } from "./signals.ts";

export type EnergyEvent =
  | HeardBy<"energy">
  | { type: "account.broken" }
  | { type: "energy.gained" }
  | { type: "energy.persisted"; finding: Finding };

export const energyChart = setup({
  types: { events: {} as EnergyEvent, emitted: {} as Signal },
  actions: {
    overrule: emit(
      ({ event }): Signal => ({ type: "anomaly", finding: (event as { finding: Finding }).finding }),
    ),
  },
}).createMachine({
  id: "energy",
  description: "The verdict of the energy account under one lease. It never gets better while that lasts.",
  initial: "PASSIVE",
  states: {
    PASSIVE: {
      description: "No unexplained energy is over the bound.",
      on: { "energy.gained": "DAMPING", "account.broken": "UNRESOLVED" },
    },
    UNRESOLVED: {
      description: "A tick could not be booked, so the account proves nothing.",
      on: { "energy.gained": "DAMPING", "lease.revoked": "PASSIVE" },
    },
    DAMPING: {
      description: "Unexplained energy passed its bound, and damping is raised.",
      on: {
        "energy.persisted": { target: "ACTIVE", actions: "overrule" },
        "lease.revoked": "PASSIVE",
      },
    },
    // Its own retreat revokes the lease at once, and must not wipe the verdict.
    ACTIVE: {
      description: "Energy kept growing under damping, so the contact owner is overruled.",
      on: { "lease.granted": "PASSIVE" },
    },
  },
});

export type EnergyVerdict = SnapshotFrom<typeof energyChart>["value"];
