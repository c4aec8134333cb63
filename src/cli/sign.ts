import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import {
  type CardTerms,
  loadCell,
  makeKey,
  type Signed,
  type SignOptions,
  STEPS,
  signCard,
  type TrialFiles,
  tupleName,
} from "../index.ts";
import { shortPath } from "./describe-summary.ts";
import { EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, quoted, table, tell } from "./output.ts";

export interface TrialFlags extends JsonFlag {
  readonly card?: string;
  readonly manifest?: string;
  readonly extension?: string;
}

type Facts = Pick<
  SignOptions,
  "robot" | "calibration" | "stop" | "holder" | "hours" | "margin" | "bench" | "step"
>;
interface SignFlags extends TrialFlags, Facts {
  readonly promotion?: string;
  readonly validation?: string;
  readonly key?: string;
  readonly newKey?: boolean;
  readonly confirmLimits?: boolean;
  readonly despiteRollback?: boolean;
  readonly yes?: boolean;
}

export function addTrialFlags(command: Command): Command {
  return command
    .argument("<cell>", "a YAML file")
    .option("--card <file>", "where the card goes (default: beside the cell)")
    .option("--manifest <file>", "the list of allowed tuples (default: beside the cell)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--json", JSON_HELP);
}

export const filesOf = ({ card, manifest }: TrialFlags): TrialFiles => ({
  cardFile: card,
  manifestFile: manifest,
});

function describeTerms(terms: CardTerms): string {
  const { tuple, robot, evidence, envelope, rollback } = terms;
  const { workspace, maxForceN } = envelope;
  const facts = table([
    ["Tuple", `${tupleName(tuple)}, ${tuple.proof}`],
    ...(terms.rolledBackAt ? [["WARNING", `a person rolled back from it at ${terms.rolledBackAt}`]] : []),
    ["May vary", terms.bench ? "checkpoint, prompt and tuning, each time with a fresh promotion" : "nothing"],
    ["Robot", `${robot.id}, calibration ${robot.calibration}, driver ${JSON.stringify(tuple.driver)}`],
    ["Passed", `${evidence.passed.join(", ") || "nothing"} (${evidence.time})`],
    ["UNTESTED", evidence.untested.join(", ") || "nothing"],
    ...(evidence.untestedFaults.length > 0
      ? [["UNTESTED faults", `${evidence.untestedFaults.join("; ")} (a quick promotion)`]]
      : []),
    ["Assumed", `${evidence.confirmedLimits.length} limits, which you have confirmed`],
    ...(terms.step ? [["Step", `${terms.step}: ${STEPS[terms.step]}`]] : []),
    ["Tool speed", `${envelope.toolSpeedMps} m/s`],
    ["Workspace", workspace ? `[${workspace.minM}] to [${workspace.maxM}] m` : "NOT BOUNDED"],
    ["Force", maxForceN === null ? "NOT BOUNDED" : `${maxForceN} N, on contact cards`],
    ["Stop", `${terms.independentStop}, held by ${terms.stopHolder}`],
    ["Rollback", rollback ? tupleName(rollback) : "no earlier tuple: the robot holds"],
    ["Expires", terms.expires],
  ]);
  const columns = ["lower", "upper", "velocity", "acceleration", "jerk"] as const;
  const joints = envelope.joints.map((joint) => [
    joint.name,
    ...columns.map((column) => String(Number(joint[column].toPrecision(6)))),
  ]);
  const title = `Trial card for cell ${JSON.stringify(terms.cell)}, skill ${tuple.skill}`;
  return `${title}\n${facts}\n\n${table([["joint", ...columns], ...joints])}\n  The ranges include the margin.\n`;
}

/** Only a terminal counts: text that is piped in was not typed by someone who saw the card. */
async function typed(word: string, question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([
    terminal.question(`${question} Type "${word}": `).catch(() => ""),
    closed,
  ]);
  terminal.close();
  return answer.trim() === word;
}

function describe(signed: Signed | null): string {
  if (!signed) return 'Nothing was signed. Review the card, then type "sign" on a terminal, or add --yes.';
  const file = shortPath(signed.cardFile);
  return [
    `Signed ${file}, and listed its tuple in ${shortPath(signed.manifestFile)}.`,
    `Next: with the stop in ${signed.card.terms.stopHolder}'s hand, add to \`reins run\``,
    `  --robot URL --card ${quoted(file)}`,
    "or give your runtime the option",
    `  trial: { card: ${JSON.stringify(file)} }`,
  ].join("\n");
}

async function sign(source: string, flags: SignFlags): Promise<void> {
  const cell = await loadCell(source, { extension: await importExtension(flags.extension) });
  if (flags.newKey) {
    const { keyFile, publicKeyFile } = await makeKey(cell.folder, flags.key);
    tell(`Made the key ${keyFile}. This computer trusts it through ${publicKeyFile}.`);
  }
  const signed = await signCard({
    ...flags,
    ...filesOf(flags),
    cell,
    keyFile: flags.key,
    confirmLimits: (limits) =>
      flags.confirmLimits ??
      typed("confirm", `These limits are assumed:\n  ${limits.join("\n  ")}\nAre they right?`),
    confirmRolledBack: (time) =>
      flags.despiteRollback ??
      typed("again", `A person rolled back from this tuple at ${time}. Sign it again?`),
    confirm(terms) {
      tell(describeTerms(terms));
      return flags.yes ?? typed("sign", "This lets the robot move.");
    },
  });
  conclude(flags, { signed: signed !== null, ...signed }, () => describe(signed), signed !== null);
}

export function addSign(program: Command): void {
  const command = program
    .command("sign")
    .description("review and sign a trial card, without which no hardware moves")
    .option("--robot <id>", "the driver's identity.id (default: the promotion's)")
    .option("--calibration <id>", "the driver's identity.calibration (default: the promotion's)")
    .option("--stop <text>", "a stop that works without Reins")
    .option("--holder <name>", "who holds that stop")
    .option("--hours <n>", "until the card expires (default: 8)", Number)
    .option(
      "--margin <n>",
      "how far outside its range a joint may start, in rad or m (default: robot.maxFollowingError)",
      Number,
    )
    .option("--bench", "let checkpoint, prompt and tuning vary, each time with a fresh promotion")
    .option("--promotion <file>", "what `reins promote` wrote (default: beside the cell)")
    .addOption(
      new Option(
        "--step <name>",
        "for a skill with contact, at most one past this robot's last card (default: that card's)",
      ).choices(Object.keys(STEPS)),
    )
    .option("--validation <dir>", "what `reins validate` wrote, for a step that lets the tool touch")
    .option("--key <file>", "the signing key (default: in your config folder)")
    .option("--new-key", "make that key first, and trust it on this computer")
    .option("--confirm-limits", "you have checked the limits that the cell marks as assumed")
    .option("--despite-rollback", "sign a tuple that a person has rolled back from")
    .option("--yes", "you have reviewed this card: sign it without asking");
  addTrialFlags(command).action(sign);
}
