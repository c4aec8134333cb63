import type { Command } from "commander";
import {
  type BringUp,
  type BringUpResult,
  bringUp,
  type Cell,
  findCell,
  InputError,
  loadCell,
} from "../index.ts";
import { describeSummary } from "./describe-summary.ts";
import { KEYS_HELP, readKeys } from "./keys.ts";
import { conclude, JSON_HELP, seconds, tell } from "./output.ts";
import { newRunFolder } from "./run-folder.ts";
import { abortOnStopSignals } from "./stop-signal.ts";
import { inert, showBringUp } from "./up-view.ts";
import { portOption, VIEW_HELP, type ViewFlags, withConsole } from "./viewing.ts";

/** Each tick crosses two processes, which a busy machine cannot do a thousand times a second. */
const EXAMPLE = { cell: "insert", overrides: { robot: { rateHz: 250 } } };

interface UpFlags extends ViewFlags {
  readonly out?: string;
}

function describeResult({ summary, bringup }: BringUpResult): string {
  const { kind, why, readyAfterMs, restarts, promotionBlocked, manifest } = bringup;
  const ready =
    readyAfterMs === null ? "It never gave a permit" : `It was ready after ${seconds(readyAfterMs)}`;
  const lines = [
    ...(summary ? ["", ...describeSummary(summary).split("\n")] : []),
    "",
    kind === "interrupted" ? why : `The bring-up ${kind}. ${why}`,
    `${ready}. Restarts: ${restarts}.`,
    ...(promotionBlocked ? [`It cannot count towards a promotion: ${promotionBlocked}`] : []),
    `Manifest: ${manifest}. The logs are beside it.`,
  ];
  return lines.map(inert).join("\n");
}

async function watch(
  up: BringUp,
  cell: Cell,
  abort: AbortController,
  attended: boolean,
): Promise<BringUpResult> {
  if (attended) tell(KEYS_HELP);
  const view = showBringUp(up);
  const releaseKeys = attended ? readKeys(cell, up.human, () => abort.abort(), view.tell) : null;
  try {
    return await up.run({ signal: abort.signal });
  } finally {
    view.close();
    releaseKeys?.();
  }
}

async function up(source: string | undefined, flags: UpFlags): Promise<void> {
  if (flags.out === "")
    throw new InputError("--out is empty. Name a folder for the manifest and the record.");
  const cellFile = await findCell(source ?? EXAMPLE.cell);
  const cell = await loadCell(cellFile, source === undefined ? { overrides: EXAMPLE.overrides } : {});
  const { out = newRunFolder(cell.name) } = flags;
  const attended = process.stdin.isTTY === true;
  await withConsole(flags, { run: out }, async () => {
    const abort = abortOnStopSignals();
    const result = await watch(await bringUp({ cell, cellFile, out, attended }), cell, abort, attended);
    conclude(flags, { ...result.summary, bringup: result.bringup }, () => describeResult(result), result.ok);
    return abort.signal;
  });
}

export function addUp(program: Command): void {
  program
    .command("up")
    .description("start a cell's processes from its graph, run its task, and shut them down in order")
    .argument("[cell]", "a YAML file with a `bringup` graph (default: the ready example)")
    .option(
      "--out <dir>",
      "a new folder for the manifest, the logs and the record (default: one under runs/)",
    )
    .option("--view", VIEW_HELP)
    .addOption(portOption())
    .option("--json", JSON_HELP)
    .action(up);
}
