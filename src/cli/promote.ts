import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import {
  InputError,
  loadCell,
  type PromoteOptions,
  type PromoteResult,
  type Promotion,
  policyAt,
  promote,
  tupleName,
} from "../index.ts";
import { frameOf } from "./check.ts";
import { shortPath } from "./describe-summary.ts";
import { collect, EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, quoted, table, tell } from "./output.ts";
import { newRunFolder } from "./run-folder.ts";

interface PromoteFlags extends JsonFlag {
  readonly policy?: string;
  readonly approved?: string;
  readonly robot?: string;
  readonly skill?: string;
  readonly extension?: string;
  readonly frame?: string[];
  readonly trial?: string;
  readonly quick?: boolean;
  readonly out?: string;
}

type Stage = Promotion["stages"][number];
type RobotModule = Pick<PromoteOptions, "robot" | "cameras" | "extension">;

async function importRobot(file: string | undefined): Promise<RobotModule> {
  if (file === undefined) return {};
  if (file.includes("://")) return { robot: file };
  const { robot, cameras, extension } = await import(pathToFileURL(file).href).catch((error: Error) => {
    throw new InputError(
      `--robot ${file}: it cannot be loaded (${error.message}). Give a JavaScript module.`,
    );
  });
  if (typeof robot === "function") return { robot, cameras, extension };
  throw new InputError(`--robot ${file}: it exports no \`robot\` function. Export one that opens the robot.`);
}

function describeStage({ name, status, checks }: Stage, at: number): string {
  const rows = checks.map((check) => [check.status, check.name, check.detail]);
  return `${at + 1}. ${name}: ${status}\n${table(rows, "   ")}`;
}

function nextStep(source: string, flags: PromoteFlags, { failed, promotion, file }: PromoteResult): string {
  if (failed) return `Mend what the ${failed} stage found, and promote again.`;
  const checks = promotion.stages.flatMap((stage) => stage.checks);
  const untried = checks.flatMap(({ fallback, status }) => (fallback && status !== "passed" ? fallback : []));
  if (untried.length > 0)
    return `Take ${untried.join(" and ")} out of the skill's \`fallbacks\`, and promote again: \`reins sign\` refuses an untested fallback.`;
  const sign = [
    `reins sign ${quoted(source)}`,
    flags.out !== undefined && `--promotion ${quoted(shortPath(file))}`,
    flags.extension !== undefined && `--extension ${quoted(flags.extension)}`,
    "--stop TEXT --holder NAME",
  ]
    .filter(Boolean)
    .join(" ");
  if (!promotion.robot)
    return `Promote again with --robot URL, or a module whose robot has an \`identity\`. Then: ${sign}`;
  return `${sign} (and --new-key the first time).${flags.quick ? " Under a bench card, just run it." : ""}`;
}

function describeEnd(source: string, flags: PromoteFlags, result: PromoteResult): string {
  const { failed, promotion, file, evidence } = result;
  const named = (wanted: Stage["status"]): string =>
    promotion.stages.flatMap(({ name, status }) => (status === wanted ? name : [])).join(", ") || "none";
  const candidate = flags.policy === undefined ? ": the scripted stand-in, not a learned policy" : "";
  return table(
    [
      ["Tuple", `${tupleName(promotion.tuple)}${candidate}`],
      ["Passed", named("passed")],
      ...(failed ? [["Failed", failed]] : []),
      ["Untested", named("untested")],
      ...(promotion.untestedFaults ? [["Untested faults", promotion.untestedFaults.join("; ")]] : []),
      ["Promotion", shortPath(file)],
      ["Evidence", shortPath(evidence)],
      ["Next", nextStep(source, flags, result)],
    ],
    "",
  );
}

async function promoteCell(source: string, given: PromoteFlags): Promise<void> {
  if (given.out === "") throw new InputError("--out is empty. Name a folder for the evidence.");
  const module = await importRobot(given.robot);
  const extension = (await importExtension(given.extension)) ?? module.extension;
  const cell = await loadCell(source, { extension });
  // A ready cell lies inside the package, which is no place for evidence.
  const flags = existsSync(source) ? given : { out: newRunFolder(`${cell.name}-promotion`), ...given };
  const { skill, trial, quick, out, json, frame = [] } = flags;
  const [policy, approved] = [flags.policy, flags.approved].map((url) =>
    url === undefined ? undefined : policyAt(url, cell),
  );
  const frames = Object.fromEntries(await Promise.all(frame.map(frameOf)));
  const candidate = policy?.label ?? "the scripted stand-in, since no --policy is given,";
  if (!json) tell(`Promoting ${candidate} on ${cell.name}. No real robot moves.`);
  let count = 0;
  const onStage = (stage: Stage): void => {
    if (!json) process.stdout.write(`${describeStage(stage, count++)}\n`);
  };
  const options = { cell, policy, approved, frames, skill, extension, trial, quick, out, onStage };
  const result = await promote({ ...module, ...options });
  conclude(flags, result, () => `\n${describeEnd(source, flags, result)}`, result.failed === null);
}

export function addPromote(program: Command): void {
  program
    .command("promote")
    .description("take a policy through the stages that a trial card needs")
    .argument("<cell>", "a YAML file, or a ready cell: insert, wipe, deliver or follow")
    .option("--policy <url>", "the candidate's server (default: the stand-in)")
    .option("--approved <url>", "the server to compare it with, in a shadow run")
    .option(
      "--robot <url|module>",
      "a bridge, or a module whose `robot` opens the real one. It is only listened to.",
    )
    .option("--frame <camera=file>", "a picture for one of the cell's cameras, as often as needed", collect)
    .option("--trial <run>", "a run made under a trial card, to audit as the last stage")
    .option("--quick", "fewer faults and a short shadow, for a new checkpoint under a bench card")
    .option("--skill <name>", "which of the cell's skills to promote (default: the first)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--out <dir>", "a new folder for the promotion and its evidence (default: beside the cell)")
    .option("--json", JSON_HELP)
    .action(promoteCell);
}
