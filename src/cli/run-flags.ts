import { type Command, Option } from "commander";
import { FAULTS, InputError } from "../index.ts";
import { collect, EXTENSION_HELP, positiveSeconds, wholeNumber } from "./flags.ts";
import { type InspectFlags, inspectOption } from "./inspecting.ts";
import { JSON_HELP, table } from "./output.ts";
import { portOption, VIEW_HELP, type ViewFlags } from "./viewing.ts";

export interface RunFlags extends ViewFlags, InspectFlags {
  readonly policy?: string;
  readonly shadow?: string;
  readonly robot?: string;
  readonly base?: string;
  readonly card?: string;
  readonly episodes?: number;
  readonly episodeTime?: number;
  readonly seed: number;
  readonly duration?: number;
  readonly fault?: string[];
  readonly out?: string;
  readonly ledger?: string;
  readonly skill?: string;
  readonly extension?: string;
  readonly realtime?: boolean;
  readonly priority?: number;
}

export function checkRunFlags(flags: RunFlags): void {
  if (flags.out === "") throw new InputError("--out is empty. Name a folder for the record.");
  if (flags.card !== undefined && flags.robot === undefined)
    throw new InputError("--card lets a real robot move, and this run has none. Add --robot.");
  if (flags.base !== undefined && flags.robot === undefined)
    throw new InputError("--base names the base that an arm rides on, and this run has no arm. Add --robot.");
  if (flags.episodeTime !== undefined && flags.episodes === undefined)
    throw new InputError("--episode-time limits an episode, and this run has none. Add --episodes.");
}

function faultHelp(): string {
  const rows = Object.entries(FAULTS).map(([kind, row]) => [
    "value" in row ? `${kind}[=${row.value?.unit}]` : kind,
    row.effect,
  ]);
  return `\nFaults begin at a time in seconds, or on entering a state or card: delay=300@1, estop@CONTACT.\n${table(rows)}`;
}

export function declareRun(program: Command): Command {
  return program
    .command("run")
    .description("run a cell, in simulation or on a robot, and record it")
    .argument("[cell]", "a YAML file, or a ready cell: insert, wipe, deliver or follow", "insert")
    .option(
      "--policy <url>",
      "a server: ws://, wss://, lerobot://, groot:// or openvla:// (default: the stand-in)",
    )
    .option("--robot <url>", "a bridge or `reins serve`: bridge://HOST:PORT (default: the simulator)")
    .option("--base <url>", "the executor of the cell's base (default: the one that --robot names)")
    .option("--card <file>", "the trial card that lets hardware move (default: the one beside the cell)")
    .option("--shadow <url>", "a candidate that sees the same observations, and is only judged")
    .option("--seed <n>", "for the simulated world, the stand-in and the faults", wholeNumber(0), 0)
    .option("--duration <seconds>", "end this long after the first tick", positiveSeconds)
    .option("--episodes <n>", "run the skill this many times, and count the successes", wholeNumber(1))
    .option("--episode-time <seconds>", "end each episode after this long", positiveSeconds)
    .option("--fault <spec>", "kind[=value][@when], as often as needed", collect)
    .option("--out <dir>", "a new folder for the record (default: one under runs/)")
    .option(
      "--ledger <file>",
      "a mission's ledger (default: in the run's folder; with --robot, the cell's own)",
    )
    .option("--skill <name>", "which of the cell's skills to run (default: the first)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--realtime", "pace the run, and take keys from the terminal")
    .addOption(
      new Option("--priority <1-99>", "pace the run at this real-time priority, on Linux")
        .argParser(wholeNumber(1))
        .implies({ realtime: true }),
    )
    .option("--view", VIEW_HELP)
    .addOption(portOption())
    .addOption(inspectOption())
    .option("--json", JSON_HELP)
    .addHelpText("after", faultHelp);
}
