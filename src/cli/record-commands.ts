import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { exportTopic, loadCell, type ReplayResult, repairRecord, replay } from "../index.ts";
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

async function repairRun(run: string, flags: JsonFlag & { out: string }): Promise<void> {
  const result = await repairRecord(run, flags.out);
  const found =
    result.problem === null ? "The file was whole." : `The record is incomplete. ${result.problem}`;
  const describe = (): string =>
    `${found}\n${result.messages} messages are in ${result.record}, and were read back through its index.`;
  conclude(flags, result, describe, true);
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

function describeOtherNode({ firstDifference, recordedOnNode }: ReplayResult): string {
  const { node } = process.versions;
  if (!firstDifference || !recordedOnNode || recordedOnNode.split(".")[0] === node.split(".")[0]) return "";
  return `\nThe record was made on Node ${recordedOnNode}, and this is Node ${node}, which may round a power differently. Replay it on the same version.`;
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
  const describe = (): string =>
    describeReplay(result) + describeOtherNode(result) + (cell ? `\n${describeChanges(result)}` : "");
  conclude(flags, result, describe, result.matches);
}

export function addRecordCommands(program: Command): void {
  program
    .command("export")
    .description("print one topic of a record, one JSON object a line")
    .argument("<run>", RUN_HELP)
    .requiredOption(
      "--topic <name>",
      "state, command, contact, chunk, transition, reason, request, episode or input",
    )
    .option("--json", "changes nothing: the lines are JSON already")
    .action(exportRun);
  program
    .command("repair")
    .description("copy what is left of a cut record into an indexed file that other tools open")
    .argument("<run>", RUN_HELP)
    .requiredOption("--out <folder>", "where to write the new record.mcap")
    .option("--json", JSON_HELP)
    .action(repairRun);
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
