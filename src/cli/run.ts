import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Command } from "commander";
import {
  type Cell,
  createRuntime,
  createWorkerRuntime,
  type Extension,
  FAULTS,
  FRAMES_ADVICE,
  hasEnd,
  InputError,
  loadCell,
  policyAt,
  type RuntimeBase,
  type Summary,
  simulate,
  standIn,
  trialBeside,
} from "../index.ts";
import { describeShadow } from "./describe-shadow.ts";
import { describeSummary } from "./describe-summary.ts";
import { collect, EXTENSION_HELP, importExtension, positiveSeconds, wholeNumber } from "./flags.ts";
import { KEYS_HELP, readKeys } from "./keys.ts";
import { conclude, JSON_HELP, type JsonFlag, table, tell } from "./output.ts";
import { showProgress } from "./progress.ts";
import { describeLedger } from "./recover.ts";
import { abortOnStopSignals } from "./stop-signal.ts";

interface RunFlags extends JsonFlag {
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
}

export function newRunFolder(name: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  return join(
    "runs",
    `${name.replace(/[^\w-]+/g, "_").slice(0, 40)}-${stamp}-${randomBytes(2).toString("hex")}`,
  );
}

function describePlace({ executor }: RuntimeBase, paced: boolean): string {
  if (!executor) return `in simulation${paced ? ", in real time" : ""}`;
  const { device, simulated, virtualClock } = executor;
  return `on ${device}${simulated ? " (simulated)" : ""}, ${virtualClock ? "in lockstep" : "in real time"}`;
}

async function build(
  cell: Cell,
  extension: Extension | undefined,
  flags: RunFlags,
  paced: boolean,
): Promise<RuntimeBase> {
  const { seed, skill, episodes, fault: faults, out: record = newRunFolder(cell.name) } = flags;
  const policy = flags.policy === undefined ? standIn(cell, { seed }) : policyAt(flags.policy, cell);
  // A server may take minutes to load its model.
  if (flags.policy !== undefined && !flags.json) tell(`Connecting to ${policy.label}.`);
  const shadow = flags.shadow === undefined ? undefined : policyAt(flags.shadow, cell);
  if (shadow && !flags.json) tell(`Connecting to ${shadow.label}, the shadow.`);
  const common = {
    cell,
    policy,
    shadow,
    seed,
    skill,
    faults,
    record,
    ledger: flags.ledger,
    ...(episodes && { episodes }),
  };
  if (flags.robot !== undefined)
    return createWorkerRuntime({
      ...common,
      module: flags.extension,
      robot: flags.robot,
      base: flags.base,
      trial: flags.card === undefined ? trialBeside(cell) : { card: flags.card },
    });
  if (paced) return createWorkerRuntime({ ...common, module: flags.extension });
  return createRuntime({ ...common, extension, robot: await simulate(cell, { seed }) });
}

/** A signal stops the robot first. The record is sealed once it is at rest. */
async function supervise(
  runtime: RuntimeBase,
  cell: Cell,
  flags: RunFlags,
  attended: boolean,
): Promise<Summary> {
  const abort = abortOnStopSignals();
  if (attended) tell(KEYS_HELP);
  const releaseKeys = attended ? readKeys(cell, runtime.human, () => abort.abort()) : null;
  try {
    return await runtime.run({ signal: abort.signal, durationS: flags.duration, attended });
  } finally {
    releaseKeys?.();
  }
}

async function run(source: string, flags: RunFlags): Promise<void> {
  if (flags.out === "") throw new InputError("--out is empty. Name a folder for the record.");
  if (flags.card !== undefined && flags.robot === undefined)
    throw new InputError("--card lets a real robot move, and this run has none. Add --robot.");
  if (flags.base !== undefined && flags.robot === undefined)
    throw new InputError("--base names the base that an arm rides on, and this run has no arm. Add --robot.");
  const extension = await importExtension(flags.extension);
  const { episodeTime: timeLimitS } = flags;
  if (timeLimitS !== undefined && flags.episodes === undefined)
    throw new InputError("--episode-time limits an episode, and this run has none. Add --episodes.");
  const cell = await loadCell(source, {
    extension,
    overrides: timeLimitS ? { episodes: { timeLimitS } } : {},
  });
  if (Object.keys(cell.cameras).length > 0 && flags.robot === undefined)
    throw new InputError(`${source}: \`reins run\` cannot feed this cell's cameras. ${FRAMES_ADVICE}`);
  const endless =
    flags.duration === undefined &&
    flags.episodes === undefined &&
    !cell.robot.lockstep &&
    !hasEnd(cell, flags.skill);
  const paced = flags.realtime === true || endless || flags.policy !== undefined || flags.robot !== undefined;
  const runtime = await build(cell, extension, flags, paced);
  if (!flags.json) {
    tell(`Running ${cell.name} ${describePlace(runtime, paced)}${endless ? ", until you stop it" : ""}.`);
    showProgress(runtime);
  }
  if (runtime.trial?.refusal) {
    const ending = flags.duration === undefined ? " Ctrl-C ends the recording." : "";
    tell(`Receive-only: the robot will not move. ${runtime.trial.refusal}${ending}`);
  }
  const summary = await supervise(runtime, cell, flags, paced && process.stdin.isTTY === true);
  const good = summary.outcome === "succeeded" || summary.outcome === "running";
  const shadowed = summary.shadow ? `\n\n${describeShadow(summary.shadow)}` : "";
  // A simulation's own ledger is only a record: its world is gone, and the next run gets a new one.
  const ledger = (flags.ledger ?? flags.robot) ? summary.ledger : null;
  const unfinished = ledger?.mission?.status === "recover_required" ? `\n\n${describeLedger(ledger)}` : "";
  conclude(flags, summary, () => `\n${describeSummary(summary)}${shadowed}${unfinished}`, good);
}

function faultHelp(): string {
  const rows = Object.entries(FAULTS).map(([kind, row]) => [
    "value" in row ? `${kind}[=${row.value?.unit}]` : kind,
    row.effect,
  ]);
  return `\nFaults begin at a time in seconds, or on entering a state or card: delay=300@1, estop@CONTACT.\n${table(rows)}`;
}

export function addRun(program: Command): void {
  program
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
    .option("--json", JSON_HELP)
    .addHelpText("after", faultHelp)
    .action(run);
}
