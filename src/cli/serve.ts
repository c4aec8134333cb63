import { once } from "node:events";
import type { Command } from "commander";
import { evidencePipe, loadCell, type ServeOptions, serveRobot, simulate } from "../index.ts";
import { EXTENSION_HELP, importExtension, wholeNumber } from "./flags.ts";
import { abortOnStopSignals } from "./stop-signal.ts";

interface ServeFlags extends Pick<ServeOptions, "host" | "port" | "basePort" | "skill" | "lockstep"> {
  readonly seed: number;
  readonly rateHz?: number;
  readonly extension?: string;
}

async function serve(name: string, { seed, rateHz, extension, ...options }: ServeFlags): Promise<void> {
  const overrides = rateHz ? { robot: { rateHz } } : {};
  const cell = await loadCell(name, { overrides, extension: await importExtension(extension) });
  const served = await serveRobot(await simulate(cell, { seed }), {
    cell,
    ...options,
    report: evidencePipe(),
  });
  const stopped = once(abortOnStopSignals().signal, "abort");
  process.stdout.write(`listening on ${served.url}\n`);
  await stopped;
  await served.close();
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("serve a cell's simulator to runtimes in other processes, until stopped")
    .argument("<cell>", "a cell file, or the name of a ready cell")
    .option("--host <address>", "any but loopback needs REINS_BRIDGE_TOKEN (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any that is free (default: 7447)", wholeNumber(0, 65535))
    .option("--base-port <n>", "for the cell's base (default: the one after --port)", wholeNumber(0, 65535))
    .option("--lockstep", "let time pass only as the runtime ticks, as fast as the two can go")
    .option("--rate-hz <n>", "the control rate of the runs to come (default: the cell's)", wholeNumber(1))
    .option("--seed <n>", "the simulator's seed", wholeNumber(0), 0)
    .option(
      "--skill <name>",
      "the skill that will be run, which decides the kind of command (default: the first)",
    )
    .option("--extension <file>", EXTENSION_HELP)
    .action(serve);
}
