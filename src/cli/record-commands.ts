import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { exportTopic, loadCell, type ReplayResult, replay } from "../index.ts";
import { explain } from "./explain.ts";
import { EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, seconds, table, tell } from "./output.ts";

export const RUN_HELP = "the folder that --out named";

async function exportRun(run: string, flags: { topic: string }): Promise<void> {
  const lines = exportTopic(run, flags.topic);
  await pipeline(lines, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  if (lines.problem === null) return;
  tell(`The record is incomplete, and all that it holds was exported. ${lines.problem}`);
  process.exitCode = 1;
}

function describeReplay({ matches, ticks, commandHash, firstDifference, problem }: ReplayResult): string {
  if (matches) return `All ${ticks} ticks gave the same commands. Command hash ${commandHash}.`;
  if (!firstDifference)
    return `The record is incomplete or altered. ${problem} Its ${ticks} ticks gave the same commands.`;
  const rows = (["recorded", "replayed"] as const).map((side) => {
    const command = firstDifference[side];
    return command
      ? [
          side,
          command.holder,
          `epoch ${command.epoch}`,
          command.sent.join(" "),
          ...(command.torque ? [`torque ${command.torque.join(" ")}`] : []),
        ]
      : [side, "no command"];
  });
  const cut = problem === null ? "" : `The record is incomplete or altered. ${problem}\n`;
  return `${cut}The commands first differ on tick ${firstDifference.cycle}, at ${seconds(firstDifference.t)}.\n${table(rows)}`;
}

function describeChanges({ changedSettings }: ReplayResult): string {
  if (changedSettings.length === 0) return "No setting differs from the recorded cell.";
  const rows = changedSettings.map(({ path, recorded, replayed }) => [
    path,
    `${JSON.stringify(recorded)} -> ${JSON.stringify(replayed)}`,
  ]);
  return `These settings differ from the recorded cell:\n${table(rows)}`;
}

async function replayRun(
  run: string,
  flags: JsonFlag & { extension?: string; cell?: string },
): Promise<void> {
  const extension = await importExtension(flags.extension);
  const cell = flags.cell === undefined ? undefined : await loadCell(flags.cell, { extension });
  const result = await replay(run, { extension, cell });
  const describe = (): string => describeReplay(result) + (cell ? `\n${describeChanges(result)}` : "");
  conclude(flags, result, describe, result.matches);
}

export function addRecordCommands(program: Command): void {
  program
    .command("export")
    .description("print one topic of a record, one JSON object a line")
    .argument("<run>", RUN_HELP)
    .requiredOption("--topic <name>", "state, command, chunk, transition, reason, request or input")
    .option("--json", "changes nothing: the lines are JSON already")
    .action(exportRun);
  program
    .command("explain")
    .description("say why a run stopped, and what to change")
    .argument("<run>", RUN_HELP)
    .option("--json", JSON_HELP)
    .action(explain);
  program
    .command("replay")
    .description("check that a record's inputs give the same commands again")
    .argument("<run>", RUN_HELP)
    .option("--cell <file>", "play a changed cell instead, and show the first tick that differs")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--json", JSON_HELP)
    .action(replayRun);
}
