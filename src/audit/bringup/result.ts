export const BRINGUP_RULES = {
  B1: "No edge without evidence",
  B2: "No permit without one snapshot",
  B3: "Only a person restores authority",
  B4: "No lease without a permit",
  B5: "Sealed, with nothing left running",
} as const;
export type BringupRule = keyof typeof BRINGUP_RULES;

export interface RuleResult {
  readonly held: boolean;
  readonly violations: number;
  readonly first: string | null;
}

export interface BringupAudit {
  readonly id: string;
  /** Whether every rule held. The records' own promises are apart from it. */
  readonly passed: boolean;
  readonly rules: Readonly<Record<BringupRule, RuleResult>>;
  /** The commands that were sent under a lease, in all its records. */
  readonly leasedCommands: number;
}

export class Findings {
  readonly rules = Object.fromEntries(
    Object.keys(BRINGUP_RULES).map((name) => [name, { held: true, violations: 0, first: null }]),
  ) as Record<BringupRule, RuleResult>;

  broke(rule: BringupRule, message: string): void {
    const { violations, first } = this.rules[rule];
    this.rules[rule] = { held: false, violations: violations + 1, first: first ?? message };
  }
}
