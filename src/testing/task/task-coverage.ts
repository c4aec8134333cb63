export interface TaskCoverage {
  /** `incomplete` when a bound was reached or something could not be played, and nothing is uncovered. */
  readonly verdict: "passed" | "failed" | "incomplete";
  /** Transitions that the real task took, in cases that passed. */
  readonly covered: readonly string[];
  /** Their cases failed, or have not run. */
  readonly uncovered: readonly string[];
  /** Transitions and cases that this robot and policy did not bring about, or that are excepted. */
  readonly unplayable: readonly string[];
  /** The cell's own settings let no run take these. They are no failure. */
  readonly ruledOut: readonly string[];
  /** Whether the exploration stopped at `maxStates`. */
  readonly bounded: boolean;
}

/** What the cases have shown so far. */
export class Tally {
  readonly taken = new Set<string>();
  readonly unplayed = new Set<string>();
  /** The goals of the cases that have not passed. */
  readonly owed = new Set<string>();

  constructor(
    private readonly declared: readonly string[],
    private readonly neverTaken: readonly string[],
    private readonly bounded: boolean,
  ) {}

  coverage(): TaskCoverage {
    const { declared, bounded, taken, owed, unplayed } = this;
    const ruledOut = bounded ? [] : this.neverTaken;
    const open = [...new Set([...declared, ...owed, ...unplayed])].filter(
      (goal) => !taken.has(goal) && !this.neverTaken.includes(goal),
    );
    const uncovered = open.filter((goal) => owed.has(goal) && !unplayed.has(goal));
    const unplayable = open.filter((goal) => !uncovered.includes(goal));
    const judged = uncovered.length > 0 ? "failed" : unplayable.length > 0 ? "incomplete" : "passed";
    const covered = declared.filter((name) => taken.has(name));
    return { verdict: bounded ? "incomplete" : judged, covered, uncovered, unplayable, ruledOut, bounded };
  }
}
