import { type Command, Option } from "commander";
import { runCampaignWorker } from "../index.ts";
import { wholeNumber } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, tell } from "./output.ts";
import { abortOnStopSignals } from "./stop-signal.ts";

async function work(flags: JsonFlag & { redis: string; jobs?: number }): Promise<void> {
  let lastProblem = "";
  const played = await runCampaignWorker({
    redis: flags.redis,
    jobs: flags.jobs,
    signal: abortOnStopSignals().signal,
    onReady: ({ host, jobs }) => tell(`Waiting for runs from Redis at ${host}, ${jobs} at a time.`),
    onResult: ({ index, cell, outcome }) => tell(`run ${index} of ${cell}: ${outcome}`),
    onProblem: (message) => {
      if (message !== lastProblem) tell(message);
      lastProblem = message;
    },
  });
  conclude(flags, { played }, () => `Played ${played} runs.`, true);
}

export function addWorker(program: Command): void {
  program
    .command("worker")
    .description("play the runs of campaigns on a Redis, until stopped")
    .addOption(new Option("--redis <url>", "redis://[:PASSWORD@]HOST[:PORT]").makeOptionMandatory())
    .option("--jobs <n>", "threads (default: one a core)", wholeNumber(1, 256))
    .option("--json", JSON_HELP)
    .action(work);
}
