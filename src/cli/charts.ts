import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { exportCharts, InputError, loadCell } from "../index.ts";
import { EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, table } from "./output.ts";

interface Flags extends JsonFlag {
  readonly skill?: string;
  readonly extension?: string;
  readonly out?: string;
}

type Charts = ReturnType<typeof exportCharts>;

/** The ending keeps an export from landing on the sources of a folder such as `machines/`. */
const fileOf = (out: string, name: string): string => join(out, `${name}.machine.mjs`);

async function save(charts: Charts, out: string): Promise<void> {
  try {
    await mkdir(out, { recursive: true });
    for (const [name, { code }] of Object.entries(charts)) await writeFile(fileOf(out, name), code);
  } catch (error) {
    throw new InputError(`--out ${out}: it cannot be written (${(error as Error).message}). Give a folder.`);
  }
}

function describe(charts: Charts, out: string | undefined): string {
  const rows = Object.entries(charts).map(([name, { config }]) => [
    out ? fileOf(out, name) : name,
    String(config.description),
  ]);
  const next = out
    ? "In Stately's editor, choose Import and paste a file."
    : "Add --out DIR to write each as a file for Stately's editor.";
  return `${table(rows)}\n\n${next}`;
}

async function writeCharts(source: string, flags: Flags): Promise<void> {
  if (flags.out === "") throw new InputError("--out is empty. Name a folder for the charts.");
  const cell = await loadCell(source, { extension: await importExtension(flags.extension) });
  const charts = exportCharts(cell, flags.skill);
  if (flags.out) await save(charts, flags.out);
  const configs = Object.fromEntries(Object.entries(charts).map(([name, { config }]) => [name, config]));
  conclude(flags, configs, () => describe(charts, flags.out), true);
}

export function addCharts(program: Command): void {
  program
    .command("charts")
    .description("list a cell's statecharts, or write them for Stately's editor")
    .argument("[cell]", "a ready cell's name, or a cell file", "insert")
    .option("--skill <name>", "whose task chart to give (default: the cell's first)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--out <dir>", "a folder for one NAME.machine.mjs a chart")
    .option("--json", JSON_HELP)
    .action(writeCharts);
}
