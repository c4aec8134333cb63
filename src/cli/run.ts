import type { Command } from "commander";
import {
  type Cell,
  type Extension,
  FRAMES_ADVICE,
  hasEnd,
  InputError,
  loadCell,
  type RuntimeBase,
  type RuntimeOptions,
  type Summary,
} from "../index.ts";
import { describeShadow } from "./describe-shadow.ts";
import { describeSummary } from "./describe-summary.ts";
import { importExtension } from "./flags.ts";
import { withInspector } from "./inspecting.ts";
import { KEYS_HELP, readKeys } from "./keys.ts";
import { conclude, tell } from "./output.ts";
import { showProgress } from "./progress.ts";
import { describeLedger } from "./recover.ts";
import { buildRuntime } from "./run-build.ts";
import { checkRunFlags, declareRun, type RunFlags } from "./run-flags.ts";
import { newRunFolder } from "./run-folder.ts";
import { abortOnStopSignals } from "./stop-signal.ts";
import { withConsole } from "./viewing.ts";

function describePlace({ executor }: RuntimeBase, paced: boolean): string {
  if (!executor) return `in simulation${paced ? ", in real time" : ""}`;
  const { device, simulated, virtualClock } = executor;
  return `on ${device}${simulated ? " (simulated)" : ""}, ${virtualClock ? "in lockstep" : "in real time"}`;
}

/** A signal stops the robot first. The record is sealed once it is at rest. */
async function supervise(
  runtime: RuntimeBase,
  cell: Cell,
  flags: RunFlags,
  attended: boolean,
  abort: AbortController,
): Promise<Summary> {
  if (attended) tell(KEYS_HELP);
  const releaseKeys = attended ? readKeys(cell, runtime.human, () => abort.abort()) : null;
  try {
    return await runtime.run({
      signal: abort.signal,
      durationS: flags.duration,
      attended,
      watchable: flags.view || flags.inspect !== undefined,
    });
  } finally {
    releaseKeys?.();
  }
}

function report(summary: Summary, flags: RunFlags): void {
  const good = summary.outcome === "succeeded" || summary.outcome === "running";
  const shadowed = summary.shadow ? `\n\n${describeShadow(summary.shadow)}` : "";
  // A simulation's own ledger is only a record: its world is gone, and the next run gets a new one.
  const ledger = (flags.ledger ?? flags.robot) ? summary.ledger : null;
  const unfinished = ledger?.mission?.status === "recover_required" ? `\n\n${describeLedger(ledger)}` : "";
  conclude(flags, summary, () => `\n${describeSummary(summary)}${shadowed}${unfinished}`, good);
}

async function play(
  cell: Cell,
  extension: Extension | undefined,
  flags: RunFlags,
  inspect: RuntimeOptions["inspect"],
): Promise<AbortSignal> {
  const endless =
    flags.duration === undefined &&
    flags.episodes === undefined &&
    !cell.robot.lockstep &&
    !hasEnd(cell, flags.skill);
  const paced = flags.realtime === true || endless || flags.policy !== undefined || flags.robot !== undefined;
  const runtime = await buildRuntime(cell, extension, flags, paced, inspect);
  if (!flags.json) {
    tell(`Running ${cell.name} ${describePlace(runtime, paced)}${endless ? ", until you stop it" : ""}.`);
    showProgress(runtime);
  }
  if (runtime.trial?.refusal) {
    const ending = flags.duration === undefined ? " Ctrl-C ends the recording." : "";
    tell(`Receive-only: the robot will not move. ${runtime.trial.refusal}${ending}`);
  }
  const abort = abortOnStopSignals();
  report(await supervise(runtime, cell, flags, paced && process.stdin.isTTY === true, abort), flags);
  return abort.signal;
}

async function run(source: string, flags: RunFlags): Promise<void> {
  checkRunFlags(flags);
  const extension = await importExtension(flags.extension);
  const { episodeTime: timeLimitS } = flags;
  const cell = await loadCell(source, {
    extension,
    overrides: timeLimitS ? { episodes: { timeLimitS } } : {},
  });
  if (Object.keys(cell.cameras).length > 0 && flags.robot === undefined)
    throw new InputError(`${source}: \`reins run\` cannot feed this cell's cameras. ${FRAMES_ADVICE}`);
  const { out = newRunFolder(cell.name) } = flags;
  await withConsole(flags, { run: out }, () =>
    withInspector(flags, (inspect) => play(cell, extension, { ...flags, out }, inspect)),
  );
}

export function addRun(program: Command): void {
  declareRun(program).action(run);
}
