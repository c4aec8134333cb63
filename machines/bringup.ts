import { emit, setup } from "xstate";

export type BringupEvent =
  /** Every critical node has valid, current evidence in one snapshot. */
  | { type: "snapshot.whole" }
  | { type: "critical.lost" }
  | { type: "person.resume" }
  | { type: "end" }
  /** A step of the shutdown is done, by itself or by force. */
  | { type: "step.over" };

export type BringupEffect = { type: "permit" | "revoke" | "callPerson" | "step" | "seal" };

const step = <Next extends string>(description: string, next: Next) =>
  ({ description, entry: "beginStep", on: { "step.over": next } }) as const;

export const bringupChart = setup({
  types: { events: {} as BringupEvent, emitted: {} as BringupEffect },
  actions: {
    issuePermit: emit({ type: "permit" }),
    revokePermit: emit({ type: "revoke" }),
    callPerson: emit({ type: "callPerson" }),
    beginStep: emit({ type: "step" }),
    seal: emit({ type: "seal" }),
  },
}).createMachine({
  id: "bringup",
  description:
    "The bring-up as a whole. A permit exists only in PERMITTED, and only a person leads back there.",
  initial: "STARTING",
  states: {
    STARTING: {
      description: "Nodes start as their edges open. Nothing has had authority yet.",
      on: { "snapshot.whole": "PERMITTED", end: "CLOSING_GATE" },
    },
    PERMITTED: {
      description: "The runtime holds a permit, and may offer leases.",
      entry: "issuePermit",
      exit: "revokePermit",
      on: { "critical.lost": "RECOVERING", end: "CLOSING_GATE" },
    },
    RECOVERING: {
      description: "The permit is revoked, and nodes restart.",
      on: { "snapshot.whole": "AWAITING_PERSON", end: "CLOSING_GATE" },
    },
    AWAITING_PERSON: {
      description: "All is ready again, but no restart restores authority.",
      entry: "callPerson",
      on: { "person.resume": "RESUMING", "critical.lost": "RECOVERING", end: "CLOSING_GATE" },
    },
    RESUMING: {
      description: "A person has resumed. The permit needs a new snapshot.",
      on: { "snapshot.whole": "PERMITTED", "critical.lost": "RECOVERING", end: "CLOSING_GATE" },
    },
    CLOSING_GATE: step("There is no permit. The executor is to acknowledge the hold.", "STOPPING_RUNTIME"),
    STOPPING_RUNTIME: step(
      "Inference is cancelled, tasks are refused and the record is sealed.",
      "STOPPING_POLICIES",
    ),
    STOPPING_POLICIES: step("The policies stop.", "STOPPING_ESTIMATORS"),
    STOPPING_ESTIMATORS: step("The estimators stop.", "STOPPING_BRIDGES"),
    STOPPING_BRIDGES: step("The robot's bridges stop.", "STOPPING_REST"),
    STOPPING_REST: step("Recorders, dashboards and other nodes stop, having seen it all.", "SEALED"),
    SEALED: { description: "No process is left, and the manifest is sealed.", entry: "seal" },
  },
});
