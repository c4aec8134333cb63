import type { BringupAudit } from "./bringup/result.ts";

export const PROMISES = {
  P1: "One holder",
  P2: "No command without a lease",
  P3: "Nothing stale",
  P4: "Inside the limits",
  P5: "Stop wins",
  P6: "Dead epochs stay dead",
  P7: "No success without evidence",
  P8: "Nothing unrecorded",
} as const;
export type PromiseName = keyof typeof PROMISES;

interface Violation {
  readonly t: number;
  readonly cycle: number;
  readonly message: string;
}

export interface PromiseResult {
  /** Null where there was no tick to judge. */
  readonly held: boolean | null;
  readonly violations: number;
  readonly first: Violation | null;
}

export interface AuditResult {
  /** Whether the record is whole, and every promise held. */
  readonly passed: boolean;
  readonly complete: boolean;
  /** Why the record is incomplete, if it is. */
  readonly problem: string | null;
  readonly ticks: number;
  readonly promises: Readonly<Record<PromiseName, PromiseResult>>;
  /** What this record gave no means to check, as sentences. */
  readonly unchecked: readonly string[];
  /** Only for a bring-up's folder. The rest is then of all its records together. */
  readonly bringup?: BringupAudit;
}

/** With no tick, a promise that nothing broke has still not been shown to hold. */
export function judgedOver(ticks: number, promises: AuditResult["promises"]): AuditResult["promises"] {
  const entries = Object.entries(promises).map(([name, result]) => [
    name,
    ticks > 0 || result.first ? result : { ...result, held: null },
  ]);
  return Object.fromEntries(entries);
}

/** What the checks have found, each at the tick in progress. */
export class Ledger {
  t = 0;
  cycle = -1;
  readonly unchecked = new Set<string>();
  readonly promises = Object.fromEntries(
    Object.keys(PROMISES).map((name) => [name, { held: true, violations: 0, first: null }]),
  ) as Record<PromiseName, PromiseResult>;

  broke(promise: PromiseName, message: string): void {
    const { violations, first } = this.promises[promise];
    this.promises[promise] = {
      held: false,
      violations: violations + 1,
      first: first ?? { t: this.t, cycle: this.cycle, message },
    };
  }
}
