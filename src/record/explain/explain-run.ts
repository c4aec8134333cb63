import type { EnergyVerdict } from "../../../machines/energy.ts";
import { RESPONSES, type Response } from "../../../machines/reasons.ts";
import type { ContactFigures } from "../figures/contact-tally.ts";
import { refuseForeign } from "../read/foreign.ts";
import { openRecord, type RecordPackets, type RunRecord } from "../reader.ts";
import { type Diagnosis, diagnose, overrules } from "./diagnosis.ts";
import { FaultHistory, type Occurrence } from "./fault-history.ts";
import { type MissionStep, stepOf } from "./mission-steps.ts";

export interface Explanation {
  /** From the summary. Null when the record ends before it. */
  readonly outcome: string | null;
  /** The first cause of the hold or stop that the run ended in. */
  readonly cause: Occurrence | null;
  /** The response in force at the end, which a later fault may have made more severe than the cause's. */
  readonly endedIn: {
    readonly response: Response;
    readonly command: string;
    readonly recovery: string;
  } | null;
  /** For a failure in contact: the first layer at fault, and those that were cleared before it. */
  readonly diagnosis: Diagnosis | null;
  /** The cards on which the energy account was not PASSIVE, each with its worst verdict. A run can succeed with some. */
  readonly energy: readonly { readonly card: string | null; readonly verdict: EnergyVerdict }[];
  /** In a mission: each state and card that the task entered. */
  readonly steps: readonly MissionStep[];
  /** The other faults that still stood at the end. */
  readonly followed: readonly Occurrence[];
  readonly recovered: readonly Occurrence[];
  /** Reasons that stopped nothing. */
  readonly notes: readonly Occurrence[];
  readonly complete: boolean;
  readonly problem: string | null;
}

function describeResponse(response: Response, outcome: string | null): Explanation["endedIn"] {
  const { command, recovery } = RESPONSES[response];
  const needsPerson = outcome === "recover_required" && response === "SAFE_HOLD";
  return { response, command, recovery: needsPerson ? "a person" : recovery };
}

function adviceOn({ code, advice }: Occurrence, diagnosis: Diagnosis | null, outcome: string | null): string {
  const own = diagnosis && overrules(diagnosis, code) ? diagnosis.advice : advice;
  return outcome === "recover_required" && !own.includes("reins recover")
    ? `${own} Once the run has ended, use \`reins recover\` on its folder.`
    : own;
}

/** What is read of a record's summary. */
interface Ending {
  readonly outcome?: string;
  readonly figures?: {
    readonly cards: readonly { readonly card: string | null; readonly contact?: ContactFigures | null }[];
  };
}

function energyOf({ figures }: Ending): Explanation["energy"] {
  return (figures?.cards ?? []).flatMap(({ card, contact }) =>
    contact && contact.energy !== "PASSIVE" ? [{ card, verdict: contact.energy }] : [],
  );
}

/** The fault that stands at the end, if the outcome has one, with the response to it and what to change. */
export async function explainCause(
  record: RecordPackets,
  standing: Pick<FaultHistory, "cause" | "response">,
  outcome: string | null,
): Promise<Pick<Explanation, "cause" | "endedIn" | "diagnosis">> {
  const cause = outcome === "succeeded" || outcome === "running" ? null : standing.cause;
  const response = cause && (standing.response ?? cause.response);
  const diagnosis = cause && (await diagnose(record, cause));
  return {
    cause: cause && { ...cause, advice: adviceOn(cause, diagnosis, outcome) },
    endedIn: response && describeResponse(response, outcome),
    diagnosis,
  };
}

async function explainRecord(record: RunRecord): Promise<Explanation> {
  const history = new FaultHistory();
  const steps: MissionStep[] = [];
  for await (const batch of record.messages(["reason", "transition"])) {
    for (const { topic, packet } of batch) {
      if (topic === "reason") history.addReason(packet);
      if (topic === "transition") history.addTransition(packet);
      if (topic === "transition" && packet.machine === "task") steps.push(stepOf(packet));
    }
  }
  const ending = (record.summary ?? {}) as Ending;
  const outcome = ending.outcome ?? null;
  const ended = await explainCause(record, history, outcome);
  return {
    outcome,
    ...ended,
    energy: energyOf(ending),
    steps: steps.some(({ state }) => state === "STOWED_VERIFIED" || state === "RECOVER_REQUIRED")
      ? steps
      : [],
    followed: [...history.standing.values()].filter((fault) => !ended.cause || fault !== history.cause),
    recovered: [...history.recovered.values()],
    notes: [...history.notes.values()],
    complete: record.complete,
    problem: record.problem,
  };
}

/** Why did it stop? */
export async function explainRun(run: string): Promise<Explanation> {
  return explainRecord(await openRecord(run)).catch((error) => refuseForeign(run, error));
}
