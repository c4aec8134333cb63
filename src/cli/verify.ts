import { writeFile } from "node:fs/promises";
import { dirname, relative } from "node:path";
import type { Command } from "commander";
import { stringify } from "yaml";
import { InputError, loadCell, type Story, type VerifyResult, verify } from "../index.ts";
import { EXTENSION_HELP, importExtension, wholeNumber } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, table } from "./output.ts";

interface Flags extends JsonFlag {
  readonly skill?: string;
  readonly extension?: string;
  readonly maxStates?: number;
  readonly out?: string;
}

function describe(found: VerifyResult, out: string | undefined): string {
  const { result, states, transitions, counterexample } = found;
  const parts = [
    `Abstraction:\n${table(found.abstraction.map((line) => [line]))}`,
    `Properties:\n${table(found.properties.map((one) => [one.name, one.result, one.statement]))}`,
    `${result}: ${states.toLocaleString("en")} states, ${transitions.toLocaleString("en")} transitions.`,
  ];
  if (result === "incomplete")
    parts.push("The search reached its bound, and proves nothing. Raise --max-states.");
  if (counterexample) {
    const steps = table(counterexample.steps.map((step, index) => [`${index + 1}.`, step]));
    const where = counterexample.steps.length > 0 ? steps : "  It is so from the start.";
    const next = out ? `Play it with: reins story ${out}` : "Add --out FILE to save this as a story.";
    parts.push(`${counterexample.promise}: ${counterexample.message}\n${where}`, next);
  }
  return parts.join("\n\n");
}

/** A story finds its cell file from its own folder. */
async function save(story: Story, source: string, out: string): Promise<void> {
  const cell = source === story.cell ? source : relative(dirname(out), source);
  await writeFile(out, stringify({ ...story, cell }), { flag: "wx" }).catch((error: Error) => {
    throw new InputError(`--out ${out}: it cannot be written (${error.message}). Give a new file.`);
  });
}

async function verifyCell(source: string, flags: Flags): Promise<void> {
  const cell = await loadCell(source, { extension: await importExtension(flags.extension) });
  const found = await verify(cell, { skill: flags.skill, maxStates: flags.maxStates });
  if (found.counterexample && flags.out) await save(found.counterexample.story, source, flags.out);
  conclude(flags, found, () => describe(found, flags.out), found.result === "passed");
}

export function addVerify(program: Command): void {
  program
    .command("verify")
    .description("explore every order of events through a cell's charts")
    .argument("[cell]", "a ready cell's name, or a cell file", "insert")
    .option("--skill <name>", "the skill to explore (default: the cell's first)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--max-states <n>", "give up, as incomplete, past this many (default: 5000000)", wholeNumber(1))
    .option("--out <file>", "a new YAML file for a counterexample's story")
    .option("--json", JSON_HELP)
    .action(verifyCell);
}
