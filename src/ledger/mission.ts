import type { StepResult } from "../../actors/mission/intents.ts";
import { STAGES, type Stage } from "../../actors/mission/statement.ts";
import type { Entry, Waypoint, Whereabouts } from "./entries.ts";

export interface MissionStep {
  readonly key: string;
  readonly card: string;
  readonly intended: string;
  readonly at: string;
  /** The lease that the executors acknowledged. Without one, the command may still have gone out. */
  readonly accepted: string | null;
  /** Null while the entry is open. */
  readonly result: StepResult | null;
}

/** What a ledger knows of its last mission. */
export interface MissionReport {
  readonly id: string;
  readonly cell: string;
  readonly cellHash: string;
  readonly skill: string;
  readonly begunAt: string;
  /** `cleared`: a person has let the next run resume it. `unstarted`: it ended before its first intent. */
  readonly status: "recover_required" | "cleared" | "succeeded" | "abandoned" | "unstarted";
  readonly steps: readonly MissionStep[];
  /** How many runs have worked on it. */
  readonly runs: number;
  /** How the last of them ended. Null if it was killed, or ended the mission. */
  readonly stopped: string | null;
  /** Where a person has said that the object is, since the last run. */
  readonly statement: Whereabouts | null;
  /** For each statement from which it can be resumed, the card at which it would be. */
  readonly resumesAt: Readonly<Partial<Record<Stage, string>>>;
}

export interface LedgerReport {
  readonly file: string;
  /** The last one, or null if there has been none. */
  readonly mission: MissionReport | null;
}

/** Where a mission stands: at a card, which may have begun to move the robot. */
interface Place {
  readonly card: string;
  readonly begun: boolean;
}

/** The object is where the card found it or, if the card has begun, where it leaves it. Any other place is no resumption. */
function resumePoints(route: readonly Waypoint[], { card, begun }: Place): MissionReport["resumesAt"] {
  const named = (name: string): Waypoint[] => route.filter((waypoint) => waypoint.card === name);
  const [here] = named(card);
  const candidates = [here, ...(begun ? here.next.flatMap(named) : [])];
  return Object.fromEntries(
    STAGES.flatMap((stage) => {
      const from = candidates.find(({ object }) => object === stage);
      return from && named(from.resumeAt)[0].object === stage ? [[stage, from.resumeAt]] : [];
    }),
  );
}

function placeAfter(place: Place, entry: Entry): Place {
  if (entry.kind === "intent") return { card: entry.card, begun: true };
  // After a step that failed, the object may be on either side of it.
  return entry.kind === "result" && entry.result === "done" && entry.next
    ? { card: entry.next, begun: false }
    : place;
}

function reportAfter(report: MissionReport, entry: Entry): MissionReport {
  const amend = (key: string, news: Partial<MissionStep>): MissionReport => ({
    ...report,
    steps: report.steps.map((step) => (step.key === key ? { ...step, ...news } : step)),
  });
  switch (entry.kind) {
    case "begun":
      return report;
    case "intent": {
      const { key, card, intended, at } = entry;
      return {
        ...report,
        steps: [...report.steps, { key, card, intended, at, accepted: null, result: null }],
      };
    }
    case "accepted":
      return amend(entry.key, { accepted: entry.lease });
    case "result":
      return amend(entry.key, { result: entry.result });
    case "stopped":
      return { ...report, stopped: entry.cause ?? `The run's end, with the outcome "${entry.outcome}".` };
    case "statement":
      return { ...report, status: "recover_required", statement: entry.object };
    case "cleared":
      return { ...report, status: "cleared" };
    case "resumed":
      return { ...report, status: "recover_required", statement: null, stopped: null, runs: report.runs + 1 };
    case "ended":
      return { ...report, status: entry.as };
  }
}

/** Null for a ledger with no mission. */
export function missionOf(entries: readonly Entry[]): MissionReport | null {
  const [first] = entries;
  if (first?.kind !== "begun") return null;
  const { mission: id, cell, cellHash, skill, at: begunAt, route } = first;
  const report = entries.reduce(reportAfter, {
    ...{ id, cell, cellHash, skill, begunAt, status: "recover_required" },
    ...{ steps: [], runs: 1, stopped: null, statement: null, resumesAt: {} },
  } as MissionReport);
  if (!isUnfinished(report)) return report;
  const place = entries.reduce(placeAfter, { card: route[0].card, begun: false });
  return { ...report, resumesAt: resumePoints(route, place) };
}

export function isUnfinished({ status }: MissionReport): boolean {
  return status === "recover_required" || status === "cleared";
}
