import type { Explanation } from "./explain-run.ts";
import type { Occurrence } from "./fault-history.ts";
import { stepLines } from "./mission-steps.ts";

const HEADLINES: Readonly<Record<string, string>> = {
  succeeded: "The run succeeded.",
  running: "The run was still following the policy when it ended.",
  held: "The run ended in a hold.",
  failed: "The run failed.",
  recover_required: "The mission needs a person to recover it.",
  estop: "The run ended in an emergency stop.",
};

function headline({ outcome, cause }: Explanation): string {
  if (outcome === null) return "The record does not say how the run ended.";
  const line = HEADLINES[outcome] ?? `The run ended as ${outcome}.`;
  const isUnexplained = cause === null && outcome !== "succeeded" && outcome !== "running";
  return isUnexplained ? `${line} The record holds no fault that caused this.` : line;
}

function title({ code, count, t, card }: Occurrence): string {
  const times = count > 1 ? ` ${count} times, first` : "";
  return `${code}${times} at ${(t / 1000).toFixed(3)} s${card === null ? "" : ` on card ${card}`}`;
}

/** Without the card, which the title names. */
export function messageOf({ message, card }: Occurrence): string {
  const prefix = `${card}: `;
  return message.startsWith(prefix) ? message.slice(prefix.length) : message;
}

function causeLines({ cause, endedIn }: Explanation): string[] {
  if (cause === null) return [];
  const rounded = (value: number | null): number | null => value && Number(value.toPrecision(6));
  const rows = {
    Subject: cause.subject === cause.card ? null : cause.subject,
    Value: rounded(cause.value),
    Bound: rounded(cause.bound),
    Response: cause.response,
    "Ended in": endedIn && `${endedIn.response}: ${endedIn.command}`,
    "Recovery needs": endedIn?.recovery ?? null,
    "What to change": cause.advice,
  };
  const filled = Object.entries(rows).filter(([, value]) => value !== null);
  return [
    `First cause: ${title(cause)}`,
    `  ${messageOf(cause)}`,
    ...filled.map(([label, value]) => `  ${`${label}:`.padEnd(16)}${value}`),
  ];
}

function diagnosisLines({ diagnosis }: Explanation): string[] {
  if (diagnosis === null) return [];
  const { layer, evidence, advice, cleared } = diagnosis;
  return [
    `First layer at fault: ${layer}`,
    `  ${evidence}`,
    `  ${advice}`,
    ...cleared.map((earlier) => `  Cleared ${earlier.layer}: ${earlier.evidence}`),
  ];
}

const ENERGY: Readonly<Record<string, string>> = {
  DAMPING:
    "energy appeared that nothing explains, so the damping was raised. Look for a late wrench or too high a gain.",
  ACTIVE: "unexplained energy kept coming after the damping was raised.",
  UNRESOLVED: "the wrench or the state could not be trusted, so no account was kept.",
};

function energyLines({ energy }: Explanation): string[] {
  if (energy.length === 0) return [];
  return [
    "The energy account was not passive:",
    ...energy.map(
      ({ card, verdict }) => `  ${verdict}${card === null ? "" : ` on card ${card}`}: ${ENERGY[verdict]}`,
    ),
  ];
}

function listLines(heading: string, occurrences: readonly Occurrence[]): string[] {
  if (occurrences.length === 0) return [];
  return [heading, ...occurrences.map((occurrence) => `  ${title(occurrence)}: ${messageOf(occurrence)}`)];
}

/** For a person to read. It has no final newline. */
export function describeExplanation(explanation: Explanation): string {
  const paragraphs = [
    [headline(explanation)],
    causeLines(explanation),
    stepLines(explanation.steps),
    diagnosisLines(explanation),
    energyLines(explanation),
    listLines(explanation.cause ? "What followed:" : "Still open at the end:", explanation.followed),
    listLines("Recovered from:", explanation.recovered),
    listLines("Stopped nothing:", explanation.notes),
    explanation.complete ? [] : [`The record is incomplete. ${explanation.problem}`],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
