import { join } from "node:path";
import { type Command, Option } from "commander";
import { type CampaignGroup, type CampaignResult, describeRate, runCampaign } from "../index.ts";
import { positiveSeconds, wholeNumber } from "./flags.ts";
import { conclude, table } from "./output.ts";
import { addPlanFlags, collectParam, type Params, type PlanFlags, withProgress } from "./plan-flags.ts";

const FAILURES_SHOWN = 10;

interface CampaignFlags extends PlanFlags {
  readonly duration?: number;
  readonly randomFaults?: number;
  readonly param?: Params;
}

function describeVerdict({ passed, complete, runs, overall }: CampaignResult): string {
  if (passed) return `Passed: none of ${runs} runs broke a promise.`;
  const failures = `${overall.failures.count} of ${overall.runs} runs broke a promise, threw or claimed a false success.`;
  return complete
    ? `Failed: ${failures}`
    : `Interrupted: ${failures} Repeat the command for the other ${runs - overall.runs}.`;
}

function describeTruth({ seated, falseSuccesses, peakForceN }: CampaignGroup): string {
  const ofPart = seated ? [`${seated.count} in place`, `${falseSuccesses} false successes`] : [];
  return [...ofPart, ...(peakForceN === null ? [] : [`at most ${peakForceN.toFixed(1)} N`])].join(", ");
}

function describe(result: CampaignResult): string {
  const groups = Object.entries({ ...result.byCell, ...result.byParam }).map(([name, group]) => [
    name,
    String(group.runs),
    describeRate(group.success),
    Object.entries(group.outcomes)
      .map(([outcome, { count }]) => `${count} ${outcome}`)
      .join(", "),
    describeTruth(group),
  ]);
  const failures = result.failures
    .slice(0, FAILURES_SHOWN)
    .map(({ story, problems }) => [join(result.folder, story), problems[0]]);
  const rates = table([
    ["", "Runs", "Success (95% interval)", "Outcomes", "By the simulator's truth"],
    ...groups,
  ]);
  return [describeVerdict(result), table(failures), rates, `Report  ${result.report}`]
    .filter(Boolean)
    .join("\n\n");
}

async function campaign(cells: string[], flags: CampaignFlags): Promise<void> {
  const { json: _, duration: durationS, fault: faults, param: params, ...same } = flags;
  const plan = { ...same, cells: cells.length > 0 ? cells : undefined, durationS, faults, params };
  const result = await withProgress((options) => runCampaign({ ...plan, ...options }));
  conclude(flags, result, () => describe(result), result.passed);
}

export function addCampaign(program: Command): void {
  const randomFaults = new Option(
    "--random-faults [max]",
    "up to this many in a run, and at times a person; on unless --fault is given, and 0 turns it off",
  );
  const command = program
    .command("campaign")
    .description("play many simulated runs over seeds, faults and parameters, and audit each")
    .argument("[cells...]", "YAML files or ready cells, which take turns (default: insert)")
    .option("--runs <n>", "how many in all (default: 100)", wholeNumber(1, 1e7))
    .option(
      "--duration <seconds>",
      "the longest run (default: the skill's deadline, or 4 if it has no end)",
      positiveSeconds,
    )
    .addOption(randomFaults.preset("3").argParser(wholeNumber(0, 10)))
    .option(
      "--param <path=values>",
      "a key of the cell and the values to try, as often as needed",
      collectParam,
    );
  addPlanFlags(command).action(campaign);
}
