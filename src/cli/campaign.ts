import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parse } from "yaml";
import { type CampaignResult, describeRate, runCampaign } from "../index.ts";
import { ProgressDisplay } from "./campaign-progress.ts";
import { collect, positiveSeconds, wholeNumber } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, table } from "./output.ts";
import { abortOnStopSignals } from "./stop-signal.ts";

const FAILURES_SHOWN = 10;

type Params = Record<string, unknown[]>;

interface CampaignFlags extends JsonFlag {
  readonly runs?: number;
  readonly seed?: number;
  readonly duration?: number;
  readonly fault?: string[];
  readonly randomFaults?: number;
  readonly param?: Params;
  readonly skill?: string;
  readonly jobs?: number;
  readonly redis?: string;
  readonly out?: string;
}

function parseValues(text: string): unknown[] {
  try {
    return parse(`[${text}]`, { logLevel: "error" });
  } catch {
    return [];
  }
}

function collectParam(text: string, earlier: Params = {}): Params {
  const [, path, list = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  const values = parseValues(list);
  if (!Array.isArray(values) || values.length === 0)
    throw new InvalidArgumentError(
      "Give a key of the cell and its values, such as robot.toolSpeedMps=0.5,1.",
    );
  if (Object.hasOwn(earlier, path))
    throw new InvalidArgumentError(`Give all values of ${path} in one --param.`);
  return { ...earlier, [path]: values };
}

function describeVerdict({ passed, complete, runs, overall }: CampaignResult): string {
  if (passed) return `Passed: none of ${runs} runs broke a promise.`;
  const failures = `${overall.failures.count} of ${overall.runs} runs broke a promise, threw or claimed a false success.`;
  return complete
    ? `Failed: ${failures}`
    : `Interrupted: ${failures} Repeat the command for the other ${runs - overall.runs}.`;
}

function describe(result: CampaignResult): string {
  const groups = Object.entries({ ...result.byCell, ...result.byParam }).map(([name, group]) => [
    name,
    String(group.runs),
    describeRate(group.success),
    Object.entries(group.outcomes)
      .map(([outcome, { count }]) => `${count} ${outcome}`)
      .join(", "),
  ]);
  const failures = result.failures
    .slice(0, FAILURES_SHOWN)
    .map(({ story, problems }) => [join(result.folder, story), problems[0]]);
  const rates = table([["", "Runs", "Success (95% interval)", "Outcomes"], ...groups]);
  return [describeVerdict(result), table(failures), rates, `Report  ${result.report}`]
    .filter(Boolean)
    .join("\n\n");
}

async function campaign(cells: string[], flags: CampaignFlags): Promise<void> {
  const { json: _, duration: durationS, fault: faults, param: params, ...same } = flags;
  const display = new ProgressDisplay();
  const result = await runCampaign({
    ...same,
    cells: cells.length > 0 ? cells : undefined,
    durationS,
    faults,
    params,
    signal: abortOnStopSignals().signal,
    onProgress: display.show,
  }).finally(() => display.clear());
  conclude(flags, result, () => describe(result), result.passed);
}

export function addCampaign(program: Command): void {
  const randomFaults = new Option(
    "--random-faults [max]",
    "up to this many in a run, and at times a person; on unless --fault is given, and 0 turns it off",
  );
  program
    .command("campaign")
    .description("play many simulated runs over seeds, faults and parameters, and audit each")
    .argument("[cells...]", "YAML files or ready cells, which take turns (default: insert)")
    .option("--runs <n>", "how many in all (default: 100)", wholeNumber(1, 1e7))
    .option("--seed <n>", "the first seed (default: 0)", wholeNumber(0))
    .option(
      "--duration <seconds>",
      "the longest run (default: the skill's deadline, or 4 if it has no end)",
      positiveSeconds,
    )
    .option("--fault <spec>", "kind[=value][@when] for every run, as often as needed", collect)
    .addOption(randomFaults.preset("3").argParser(wholeNumber(0, 10)))
    .option(
      "--param <path=values>",
      "a key of the cell and the values to try, as often as needed",
      collectParam,
    )
    .option("--skill <name>", "which skill to run (default: each cell's first)")
    .addOption(
      new Option("--jobs <n>", "local threads (default: one a core)")
        .argParser(wholeNumber(1, 256))
        .conflicts("redis"),
    )
    .option("--redis <url>", "hand the runs to each `reins worker` on this Redis")
    .option("--out <dir>", "a new folder, or one to resume (default: under runs/, named after the plan)")
    .option("--json", JSON_HELP)
    .action(campaign);
}
