import type { Story } from "reins";

/** The first second of `deliver`, in which the base takes the lease and drives. */
function onDrive(name: string, description: string, faults: string[], expect: Story["expect"]): Story {
  return { version: 1, name, description, cell: "deliver", durationS: 1, faults, expect };
}

const ACK_FAULTS = ["ack-delay=20", "ack-duplicate", "ack-reorder"];
const EXPIRED = { outcome: "failed", cause: "LEASE_EXPIRED" } as const;
const VIOLATED = { outcome: "failed", cause: "LEASE_VIOLATION" } as const;

/** Two executors that may disagree. */
export const handoff: Story[] = [
  onDrive(
    "rough-acks",
    "Late, doubled and reordered acknowledgements only delay a handoff.",
    [...ACK_FAULTS, ...ACK_FAULTS.map((fault) => `base-${fault}`)],
    { outcome: "running", holders: ["task"], without: ["ACK_TIMEOUT"] },
  ),
  onDrive("base-ack-loss", "The arm's acknowledgement alone grants no lease.", ["base-ack-loss"], {
    outcome: "held",
    cause: "ACK_TIMEOUT",
    holders: [],
  }),
  onDrive(
    "heartbeat-loss",
    "Executors that hear nothing stop by themselves.",
    ["heartbeat-loss@0.4"],
    EXPIRED,
  ),
  onDrive(
    "base-heartbeat-loss",
    "The base's own watchdog stops everything.",
    ["base-heartbeat-loss@0.4"],
    EXPIRED,
  ),
  onDrive(
    "late-heartbeats",
    "Commands that are a little late keep the lease.",
    ["heartbeat-delay=20", "base-heartbeat-delay=30"],
    { outcome: "running", holders: ["task"] },
  ),
  onDrive(
    "doubled-heartbeats",
    "A command that comes again ends the epoch.",
    ["base-heartbeat-duplicate@0.4", "heartbeat-duplicate@0.6"],
    VIOLATED,
  ),
  onDrive(
    "reordered-heartbeats",
    "A sequence that goes back ends the epoch.",
    ["base-heartbeat-reorder@0.4", "heartbeat-reorder@0.6"],
    VIOLATED,
  ),
  onDrive("cancel", "A cancel brakes the base, and ends the task.", ["cancel@0.4"], {
    outcome: "failed",
    never: ["BASIN_CHECK"],
  }),
];
