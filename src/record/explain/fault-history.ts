import type { ReasonPacket, TransitionPacket } from "../../../actors/packets.ts";
import { REASONS, type ReasonCode, type Response } from "../../../machines/reasons.ts";
import { isRecovery, responseEntered } from "../fallback-edges.ts";

/** A reason as it first came, and how often it came. */
export interface Occurrence {
  readonly code: ReasonCode;
  readonly count: number;
  readonly t: number;
  readonly card: string | null;
  readonly message: string;
  readonly subject: string | null;
  readonly value: number | null;
  readonly bound: number | null;
  readonly response: Response | null;
  /** What to change. */
  readonly advice: string;
}

/** These only say that an earlier fault may no longer be recovered from. */
const CONSEQUENCES: readonly ReasonCode[] = ["RECOVERIES_SPENT", "RESUME_WINDOW_PASSED"];

/** These ask nothing of fallback, and are still why a run ended as it did. */
const ENDINGS: readonly ReasonCode[] = [
  "RETREAT_BLOCKED",
  "INTERRUPTED",
  "NO_PROGRESS",
  "RECEIVE_ONLY",
  "ROBOT_NOT_READY",
];

/** One entry a code, in order of first occurrence, so a long run cannot make it grow. */
type Occurrences = Map<ReasonCode, Occurrence>;

function occurrenceOf(reason: ReasonPacket): Occurrence {
  const { code, t, card, message, subject = null, value = null, bound = null, response } = reason;
  // A newer Reins may have recorded a code that this one does not know.
  return {
    code,
    count: 1,
    t,
    card,
    message,
    subject,
    value,
    bound,
    response,
    advice: REASONS[code]?.advice ?? "",
  };
}

function countIn(occurrences: Occurrences, added: Occurrence): void {
  const first = occurrences.get(added.code);
  occurrences.set(added.code, first ? { ...first, count: first.count + added.count } : added);
}

/** Sorts a run's reasons into those that stopped nothing, were recovered from, or still stand. */
export class FaultHistory {
  readonly notes: Occurrences = new Map();
  readonly recovered: Occurrences = new Map();
  /** Since the last recovery. */
  readonly standing: Occurrences = new Map();
  /** What fallback is doing about them. */
  response: Response | null = null;
  private lastTaskNote: ReasonPacket | null = null;
  private lastRecoveredCause: Occurrence | null = null;

  /** What started the faults that still stand. */
  get cause(): Occurrence | null {
    const faults = [...this.standing.values()];
    if (faults.length === 0) return null;
    return faults.find(({ code }) => !CONSEQUENCES.includes(code)) ?? this.lastRecoveredCause ?? faults[0];
  }

  addReason(reason: ReasonPacket): void {
    const { code, source, response, cycle } = reason;
    const { lastTaskNote } = this;
    // A card that gives up on a move it cannot plan stops for what is wrong with that move.
    if (source === "task" && response !== null && lastTaskNote?.cycle === cycle) {
      this.notes.delete(lastTaskNote.code);
      countIn(this.standing, { ...occurrenceOf(lastTaskNote), response });
    }
    if (source === "task") this.lastTaskNote = response === null ? reason : null;
    countIn(response === null && !ENDINGS.includes(code) ? this.notes : this.standing, occurrenceOf(reason));
  }

  addTransition(transition: TransitionPacket): void {
    this.response = responseEntered(transition) ?? this.response;
    if (!isRecovery(transition)) return;
    this.lastRecoveredCause = this.cause;
    for (const fault of this.standing.values()) countIn(this.recovered, fault);
    this.standing.clear();
    this.response = null;
  }
}
