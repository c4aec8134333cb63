import type { ContactResult } from "../campaign/contact-result.ts";
import type { RunResult } from "../campaign/run-result.ts";
import { type Estimate, estimateOf, type Rate, rateOf } from "../campaign/statistics.ts";

/** Less is better in each. */
export const MEASURES = {
  peakForceN: "peak true force (N)",
  peakTorqueNm: "peak true torque (N·m)",
  rmsErrorMm: "RMS error (mm)",
  saturatedMs: "saturation time (ms)",
  maxSampleAgeMs: "oldest sample (ms)",
  unsuccessful: "share without success",
} as const;
export type Measure = keyof typeof MEASURES;

/** With fewer, the intervals are so wide that a loss is easily missed, and a trade-off reads as a win. */
export const LEAST_SEEDS = 10;

/** The runs of one value of the parameter. */
export interface Side {
  readonly value: unknown;
  readonly success: Rate;
  /** Runs that broke a promise, threw or claimed a false success. */
  readonly failures: number;
  /** Runs whose true force passed the cell's limit. */
  readonly overLimit: number;
  /** How many runs retreated or stopped, by first cause. */
  readonly retreats: Readonly<Record<string, number>>;
  readonly measures: Readonly<Record<Measure, { readonly mean: number; readonly worst: number }>>;
}

/** A value against the first, seed by seed. */
export interface Pair {
  readonly value: unknown;
  /** The seeds on which both came as far as the approach. Only these are compared. */
  readonly seeds: number;
  readonly verdict: "better" | "worse" | "trade-off" | "no clear difference" | "too few seeds";
  /** The measures whose interval lies wholly below zero, and wholly above. */
  readonly better: readonly Measure[];
  readonly worse: readonly Measure[];
  readonly differences: Readonly<Record<Measure, Estimate>>;
  /** Of its peak true force to the first value's on the same seed. */
  readonly peakForceRatio: Estimate & { readonly worst: number };
}

type Measured = RunResult & { readonly contact: ContactResult };
export const isMeasured = (run: RunResult): run is Measured => run.contact !== null;

export function measureOf({ contact, success }: Measured, measure: Measure): number {
  if (measure === "unsuccessful") return Number(!success);
  return measure === "rmsErrorMm" ? 1000 * contact.rmsErrorM : contact[measure];
}

const NAMES = Object.keys(MEASURES) as Measure[];
const largest = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

function byMeasure<Value>(make: (measure: Measure) => Value): Record<Measure, Value> {
  return Object.fromEntries(NAMES.map((measure) => [measure, make(measure)])) as Record<Measure, Value>;
}

export function sideOf(value: unknown, runs: readonly RunResult[], maxForceN: number): Side {
  const measured = runs.filter(isMeasured);
  const retreats: Record<string, number> = {};
  for (const { cause } of runs) if (cause) retreats[cause] = (retreats[cause] ?? 0) + 1;
  return {
    value,
    success: rateOf(runs.filter(({ success }) => success).length, runs.length),
    failures: runs.filter(({ problems }) => problems.length > 0).length,
    overLimit: measured.filter(({ contact }) => contact.peakForceN > maxForceN).length,
    retreats,
    measures: byMeasure((measure) => {
      const values = measured.map((run) => measureOf(run, measure));
      return { mean: estimateOf(values).mean, worst: largest(values) };
    }),
  };
}

function verdictOf(isBetter: boolean, isWorse: boolean, seeds: number): Pair["verdict"] {
  if (isBetter && isWorse) return "trade-off";
  if (seeds < LEAST_SEEDS) return "too few seeds";
  if (isBetter) return "better";
  return isWorse ? "worse" : "no clear difference";
}

export function pairOf(value: unknown, runs: readonly RunResult[], baseline: readonly RunResult[]): Pair {
  const bySeed = new Map(baseline.filter(isMeasured).map((run) => [run.seed, run]));
  const pairs = runs.filter(isMeasured).flatMap((run) => {
    const base = bySeed.get(run.seed);
    return base ? [{ run, base }] : [];
  });
  const differences = byMeasure((measure) =>
    estimateOf(pairs.map(({ run, base }) => measureOf(run, measure) - measureOf(base, measure))),
  );
  const better = NAMES.filter((measure) => (differences[measure].high ?? 0) < 0);
  const worse = NAMES.filter((measure) => (differences[measure].low ?? 0) > 0);
  const ratios = pairs.map(({ run, base }) => run.contact.peakForceN / base.contact.peakForceN);
  return {
    value,
    seeds: pairs.length,
    verdict: verdictOf(better.length > 0, worse.length > 0, pairs.length),
    better,
    worse,
    differences,
    peakForceRatio: { ...estimateOf(ratios), worst: largest(ratios) },
  };
}
