import type { Spread } from "./distribution.ts";

/** In ms. Stages do not overlap. */
export interface TimingBudget {
  readonly stages: Readonly<Record<string, Spread>>;
  /** From the observation to the first command made from it, as measured. */
  readonly whole: Spread | null;
  readonly limitMs: number;
  /** The stages' p95 added up, or the whole's p95 if that is more. */
  readonly neededMs: number;
  readonly marginMs: number;
  readonly passed: boolean;
}

/** A budget passes only with time to spare. */
export function judgeBudget(
  stages: Readonly<Record<string, Spread>>,
  whole: Spread | null,
  limitMs: number,
): TimingBudget {
  const sumMs = Object.values(stages).reduce((sum, stage) => sum + stage.p95, 0);
  // To the microsecond, so that rounding in the sum cannot pass for a margin.
  const neededUs = Math.round(Math.max(sumMs, whole?.p95 ?? 0) * 1000);
  const marginMs = (Math.round(limitMs * 1000) - neededUs) / 1000;
  return { stages, whole, limitMs, neededMs: neededUs / 1000, marginMs, passed: marginMs > 0 };
}
