import type { Command } from "commander";
import { openConsole } from "../index.ts";
import { conclude, JSON_HELP } from "./output.ts";
import { abortOnStopSignals } from "./stop-signal.ts";
import { portOption, stayOpen, type ViewFlags } from "./viewing.ts";

async function view(run: string | undefined, flags: ViewFlags): Promise<void> {
  const opened = await openConsole({ run, port: flags.port });
  const { signal } = abortOnStopSignals();
  conclude(flags, { url: opened.url }, () => opened.url, true);
  if (!(await stayOpen(opened, signal))) process.exitCode = 1;
  await opened.close();
}

export function addView(program: Command): void {
  program
    .command("view")
    .description("serve the console for a record, finished or still growing, until Ctrl-C")
    .argument("[run]", "a run's folder (default: none, which opens the gallery of stories)")
    .addOption(portOption())
    .option("--json", JSON_HELP)
    .action(view);
}
