export type Outcome = "succeeded" | "running" | "held" | "failed" | "estop" | "recover_required";

/** A stop outranks everything, since it can come while a finished run is still braking. */
export function stopOutcome(fallbackState: string): Outcome | null {
  if (fallbackState === "E_STOP") return "estop";
  return fallbackState === "CONTROLLER_STOP" ? "failed" : null;
}

/** How a run stands, from the top-level states of two charts. */
export function outcomeOf(taskState: string, fallbackState: string): Outcome {
  const stopped = stopOutcome(fallbackState);
  if (stopped) return stopped;
  if (taskState === "SUCCEEDED") return "succeeded";
  if (taskState === "RECOVER_REQUIRED") return "recover_required";
  if (taskState === "ABORT") return "failed";
  return fallbackState === "RUNNING" && taskState !== "IDLE" && taskState !== "VALIDATE" ? "running" : "held";
}
