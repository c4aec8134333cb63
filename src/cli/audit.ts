import type { Command } from "commander";
import {
  type AuditResult,
  audit,
  BRINGUP_RULES,
  type BringupAudit,
  type BringupRule,
  PROMISES,
  type PromiseName,
} from "../index.ts";
import { conclude, JSON_HELP, type JsonFlag, seconds, table } from "./output.ts";
import { RUN_HELP } from "./record-commands.ts";

function bringupRows({ rules }: BringupAudit): string[][] {
  return Object.entries(rules).map(([name, { violations, first }]) => [
    name,
    BRINGUP_RULES[name as BringupRule],
    first ? `BROKEN${violations === 1 ? "" : ` ${violations} times, first`}: ${first}` : "held",
  ]);
}

function describeAudit({ passed, complete, ticks, promises, unchecked, bringup }: AuditResult): string {
  const rows = Object.entries(promises).map(([name, { held, violations, first }]) => [
    name,
    PROMISES[name as PromiseName],
    first
      ? `BROKEN ${violations === 1 ? "on" : `${violations} times, first on`} tick ${first.cycle}, at ${seconds(first.t)}: ${first.message}`
      : held
        ? "held"
        : "not checked",
  ]);
  if (bringup) rows.push(...bringupRows(bringup));
  const failure = complete ? "The run broke a promise" : "The record is incomplete, so the run cannot pass";
  const success =
    ticks > 0 ? "The run kept every promise" : "The bring-up kept its rules, with no run to judge";
  const verdict = `${passed ? success : failure}. ${ticks} ticks were checked.`;
  return [verdict, table(rows), ...unchecked.map((what) => `Not checked. ${what}`)].join("\n");
}

export function addAudit(program: Command): void {
  program
    .command("audit")
    .description("judge from a record alone whether its run kept the promises")
    .argument("<run>", RUN_HELP)
    .option("--json", JSON_HELP)
    .action(async (run: string, flags: JsonFlag) => {
      const result = await audit(run);
      conclude(flags, result, () => describeAudit(result), result.passed);
    });
}
