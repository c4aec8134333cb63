import type { Command } from "commander";
import { checkCell, type Frame, InputError, loadCell, policyAt, readFrame } from "../index.ts";
import { describeCheck } from "./check-describe.ts";
import { collect, EXTENSION_HELP, importExtension, wholeNumber } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, tell } from "./output.ts";

interface CheckFlags extends JsonFlag {
  readonly policy?: string;
  readonly robot?: string;
  readonly frame?: string[];
  readonly motion?: string;
  readonly trials?: number;
  readonly skill?: string;
  readonly extension?: string;
}

export async function frameOf(spec: string): Promise<[camera: string, Frame]> {
  const [, camera, file] = /^([^=]+)=(.+)$/.exec(spec) ?? [];
  if (file) return [camera, await readFrame(file)];
  throw new InputError(
    `--frame ${spec}: it needs a camera and a file. Write CAMERA=FILE, such as wrist=wrist.png.`,
  );
}

async function check(source: string, flags: CheckFlags): Promise<void> {
  const { skill, robot, motion, trials, frame = [] } = flags;
  if (flags.policy === undefined && (frame.length > 0 || trials !== undefined))
    throw new InputError(
      "--frame and --trials are for trying a policy, and none is given. Add --policy URL.",
    );
  const cell = await loadCell(source, { extension: await importExtension(flags.extension) });
  const policy = flags.policy === undefined ? undefined : policyAt(flags.policy, cell);
  const frames = Object.fromEntries(await Promise.all(frame.map(frameOf)));
  if (policy && !flags.json) tell(`Trying ${policy.label}. Nothing moves.`);
  const result = await checkCell(cell, { skill, policy, robot, frames, motion, trials });
  conclude(flags, result, () => describeCheck(result), result.passed);
}

export function addCheck(program: Command): void {
  program
    .command("check")
    .description("say what a cell will do, and whether a robot, a policy or recorded motion fits it")
    .argument("<cell>", "a YAML file, or a ready cell: insert, wipe, deliver or follow")
    .option("--policy <url>", "a server to try, without motion")
    .option("--robot <url>", "a bridge to listen to, for its joints and pictures")
    .option("--frame <camera=file>", "a picture for one of the cell's cameras, as often as needed", collect)
    .option("--motion <dir>", "a run or a LeRobot dataset, to see which limits it would meet")
    .option("--trials <n>", "inferences for each card, after the first (default: 10)", wholeNumber(1, 1000))
    .option("--skill <name>", "which of the cell's skills to check (default: the first)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--json", JSON_HELP)
    .action(check);
}
