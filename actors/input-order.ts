import type { Input } from "./inputs.ts";

/** Inputs of one tick resolve in this order: stop, human, fault, progress. Chunks wait until after the send. */
export const STOPS: readonly Input["type"][] = [
  "script",
  "teleport",
  "executor",
  "executor.stopped",
  "base.diverged",
  "watchdog",
  "permit",
  "crash",
  "end",
];
export const BEFORE_SEND: readonly Input["type"][] = [
  "human",
  "script.fault",
  "script.event",
  "policy.lost",
  "policy.ready",
  "mission.interrupted",
  "mission.resumed",
  "ledger",
  "sighting",
  "inspection",
  "action",
  "frame",
  "attendance",
  "scene.reset",
  "success",
  "failure",
];
export const AFTER_SEND: readonly Input["type"][] = ["chunk"];
