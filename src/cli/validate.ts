import { join } from "node:path";
import type { Command } from "commander";
import {
  type Comparison,
  compare,
  describeComparison,
  InputError,
  type Validation,
  validate,
} from "../index.ts";
import { wholeNumber } from "./flags.ts";
import { conclude, table } from "./output.ts";
import {
  addPlanFlags,
  collectParam,
  collectSetting,
  type Params,
  type PlanFlags,
  withProgress,
} from "./plan-flags.ts";

interface BenchFlags extends PlanFlags {
  readonly set?: Record<string, unknown>;
}

function describeValidation({ gates, folder, report, pinned }: Validation): string {
  const paragraphs = gates.map(({ gate, title, verdict, checks }) => {
    const rows = checks.map(({ name, passed, detail, trace }) => [
      passed ? "ok" : "NO",
      name,
      passed || !trace ? detail : `${detail} See ${join(folder, trace)}`,
    ]);
    return `${verdict}  Gate ${gate}: ${title}\n${table(rows)}`;
  });
  const hashes = `cell ${pinned.cellHash.slice(0, 12)}, scene ${pinned.sceneHash.slice(0, 12)}, plan ${pinned.planHash.slice(0, 12)}`;
  return [...paragraphs, `Pinned  ${hashes}\nReport  ${report}`].join("\n\n");
}

async function validateCell(
  cell: string | undefined,
  flags: BenchFlags & { gate?: number[] },
): Promise<void> {
  const { json: _, fault: faults, gate: gates, ...same } = flags;
  const result = await withProgress((options) => validate({ ...same, ...options, cell, faults, gates }));
  conclude(flags, result, () => describeValidation(result), result.passed);
}

function describe(comparison: Comparison): string {
  const { headline, verdicts, tables } = describeComparison(comparison);
  return [
    headline,
    verdicts.join("\n"),
    ...tables.map((rows) => table(rows)),
    `Report  ${comparison.report}`,
  ].join("\n\n");
}

async function compareCell(cell: string | undefined, flags: BenchFlags & { param: Params }): Promise<void> {
  const { json: _, fault: faults, param: params, ...same } = flags;
  const [[param, values], ...others] = Object.entries(params);
  if (others.length > 0)
    throw new InputError("--param: a comparison changes one parameter. Fix the others with --set.");
  const result = await withProgress((options) =>
    compare({ ...same, ...options, cell, faults, param, values }),
  );
  conclude(flags, result, () => describe(result), result.passed);
}

function addBenchFlags(command: Command): Command {
  command
    .argument("[cell]", "a YAML file or a ready cell (default: insert)")
    .option("--set <path=value>", "a key of the cell and its value, as often as needed", collectSetting);
  return addPlanFlags(command);
}

export function addValidate(program: Command): void {
  const gates = program
    .command("validate")
    .description("take a contact cell through the six validation gates, each to PASS or NO-GO")
    .option("--gate <n>", "only this gate, as often as needed", (text, earlier: number[] = []) => [
      ...earlier,
      wholeNumber(1, 6)(text),
    ])
    .option("--runs <n>", "how many seeds gate 6 has (default: 40)", wholeNumber(1, 10_000));
  addBenchFlags(gates).action(validateCell);
  const pairs = program
    .command("compare")
    .description("change one parameter of a contact cell on the same seeds, and compare the runs in pairs")
    .requiredOption(
      "--param <path=values>",
      "a key of the cell and its values, the baseline first",
      collectParam,
    )
    .option("--runs <n>", "how many seeds for each value (default: 20)", wholeNumber(2, 10_000));
  addBenchFlags(pairs).action(compareCell);
}
