import type { AnyStateMachine } from "xstate";
import { declaredTransitions } from "./declared.ts";
import type { Move } from "./moves.ts";

export interface Coverage {
  /** `incomplete` when a bound was reached, whatever had been covered by then. */
  readonly verdict: "passed" | "failed" | "incomplete";
  readonly declared: readonly string[];
  readonly uncovered: readonly string[];
}

/** Which of a chart's transitions the moves took. `complete` is false if they were cut short by a bound. */
export function coverageOf(chart: AnyStateMachine, moves: readonly Move[], complete: boolean): Coverage {
  const covered = new Set(moves.flatMap(({ taken }) => taken));
  const declared = declaredTransitions(chart);
  const uncovered = declared.filter((name) => !covered.has(name));
  if (!complete) return { verdict: "incomplete", declared, uncovered };
  return { verdict: uncovered.length === 0 ? "passed" : "failed", declared, uncovered };
}
