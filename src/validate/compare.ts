import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { parseOptions } from "../campaign/options.ts";
import type { RunResult } from "../campaign/run-result.ts";
import { Runner } from "../campaign/runner.ts";
import { writeJson } from "../trial/json-file.ts";
import { Bench, type BenchOptions, benchSchema } from "./bench.ts";
import { renderComparison } from "./compare-report.ts";
import { type Pair, pairOf, type Side, sideOf } from "./pairs.ts";

export interface CompareOptions extends BenchOptions {
  /** A dotted path in the cell file. */
  readonly param: string;
  /** From two to six. Each is compared with the first. */
  readonly values: readonly unknown[];
  /** How many seeds. Each value is played on them all. Default 20. */
  readonly runs?: number;
}

/** What `comparison.json` holds. */
export interface Comparison {
  readonly version: 1;
  /** Every run was played, and none broke a promise, threw or claimed a false success. */
  readonly passed: boolean;
  readonly complete: boolean;
  readonly cell: string;
  readonly param: string;
  readonly seed: number;
  readonly runs: number;
  readonly planHash: string;
  readonly sides: readonly Side[];
  /** One for each value after the first. */
  readonly pairs: readonly Pair[];
  readonly folder: string;
  /** The HTML file. */
  readonly report: string;
}

const optionsSchema = benchSchema.extend({
  param: z.string().min(1),
  values: z.array(z.json()).min(2, "give at least two to compare").max(6),
  runs: z.int().min(2).max(10_000).default(20),
});

/**
 * Changes one parameter of a contact cell on the same seeds, and compares the runs in pairs.
 * @throws InputError if an option or the cell is wrong, the cell makes no contact, or the folder has another plan.
 */
export async function compare(given: CompareOptions): Promise<Comparison> {
  const options = parseOptions(optionsSchema, given);
  const { cell, param, values, runs, seed } = options;
  const bench = new Bench(options);
  const limitsN: number[] = [];
  for (const value of values) limitsN.push((await bench.subject({ [param]: value })).maxForceN);
  for (let run = 0; run < runs; run++) {
    const shown = { recorded: run === 0, plotted: run === 0, seed: (seed + run) >>> 0 };
    for (const [side, value] of values.entries())
      await bench.add({ name: `value-${side + 1}-seed-${shown.seed}`, params: { [param]: value }, ...shown });
  }
  const played = values.map((): RunResult[] => []);
  const runner = new Runner("comparison", bench.kit(), options, (result) =>
    played[result.index % values.length].push(result),
  );
  return runner.run(async () => {
    const { folder, planHash } = runner;
    for (const own of played) own.sort((a, b) => a.index - b.index);
    const sides = values.map((value, side) => sideOf(value, played[side], limitsN[side]));
    const pairs = values.slice(1).map((value, other) => pairOf(value, played[other + 1], played[0]));
    const complete = played.every(({ length }) => length === runs);
    const passed = complete && sides.every(({ failures }) => failures === 0);
    const report = join(folder, "report.html");
    const comparison: Comparison = {
      version: 1,
      passed,
      complete,
      cell,
      param,
      seed,
      runs,
      planHash,
      sides,
      pairs,
      folder,
      report,
    };
    await writeFile(report, renderComparison(comparison, played, Math.min(...limitsN)));
    await writeJson(join(folder, "comparison.json"), comparison);
    return comparison;
  });
}
