import type { RuntimeEvidence } from "../../../actors/bringup/evidence.ts";
import type { RuntimeBase } from "../../runtime/options.ts";
import type { Vitals } from "../../worker/vitals.ts";
import type { Start } from "./messages.ts";

export type NodeEvidence = RuntimeEvidence & {
  readonly tickEpoch: string;
  /** The newest state's step on the control connection, and when it came on the system's monotonic clock. */
  readonly step: number;
  readonly stepAtMs: number;
  readonly problem: string | null;
};

function problemOf({ trial }: RuntimeBase, { stateProblem }: Vitals, hasPolicy: boolean): string | null {
  if (trial?.refusal) return `a trial card: ${trial.refusal}`;
  if (stateProblem) return `a valid state: ${stateProblem}`;
  return hasPolicy ? null : "the policy's handshake";
}

/** `hasPolicy`: the policy has been let through once. A later loss is the core's to answer. */
export function evidenceOf(
  { cell, supervision, policy }: Start,
  runtime: RuntimeBase,
  vitals: Vitals,
  hasPolicy: boolean,
): NodeEvidence {
  const { url = "", device = "", robotEpoch: tickEpoch = "" } = runtime.executor ?? {};
  return {
    authorityEpoch: vitals.authorityEpoch,
    safeControllerConnected: vitals.isConnected,
    recorderWriting: vitals.isRecording,
    leaseHeld: vitals.hasLease,
    configGeneration: supervision.configGeneration,
    robotEpoch: supervision.robotEpoch,
    robotEndpoint: url,
    policyEndpoint: policy ?? "stand-in",
    queueBound: cell.actions.maxCount,
    stalePolicy: "hold",
    robot: device,
    tickEpoch,
    step: vitals.step,
    stepAtMs: vitals.stepAtMs,
    problem: problemOf(runtime, vitals, hasPolicy),
  };
}
