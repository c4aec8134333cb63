import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { MutantResult, StrykerOptions } from "@stryker-mutator/api/core";
import { Stryker } from "@stryker-mutator/core";
import { GROUPS } from "./groups.ts";
import { PROSE } from "./plugins.ts";

const COPY = "runs/mutants";

/** Stryker leaves all that is under `as const` alone, and that is every table and half of some charts. */
function copyForMutation(files: readonly string[]): void {
  rmSync(COPY, { recursive: true, force: true });
  mkdirSync(COPY, { recursive: true });
  for (const folder of ["machines", "actors", "test"])
    cpSync(folder, join(COPY, folder), { recursive: true });
  for (const file of files)
    writeFileSync(join(COPY, file), readFileSync(file, "utf8").replaceAll(" as const", ""));
}

function describe(mutant: MutantResult): string {
  const { fileName, location, mutatorName, replacement, status, statusReason } = mutant;
  const change = replacement?.replace(/\s+/g, " ").slice(0, 80);
  return `${status} ${relative(".", fileName)}:${location.start.line} ${mutatorName}: ${change} ${statusReason ?? ""}`;
}

/** Prints what survived and the counts. True if enough were killed. */
function judge(name: string, mutants: readonly MutantResult[]): boolean {
  const having = (...statuses: string[]) => mutants.filter(({ status }) => statuses.includes(status));
  const [killed, looped, ignored] = [having("Killed"), having("Timeout"), having("Ignored")];
  const alive = mutants.filter((mutant) => ![killed, looped, ignored].some((list) => list.includes(mutant)));
  const prose = ignored.filter(({ statusReason }) => statusReason === PROSE).length;
  const share = 1 - alive.length / (mutants.length - ignored.length);
  for (const mutant of [...alive, ...looped]) console.log(describe(mutant));
  console.log(
    `${name}: ${(100 * share).toFixed(1)}%. ${killed.length} killed, ${looped.length} looped, ${alive.length} survived. ` +
      `Left out: ${ignored.length - prose} marked equivalent, ${prose} in prose.\n`,
  );
  return share >= GROUPS[name].needed;
}

const parts = process.argv.slice(2);
const chosen: [string, string[]][] = [];
for (const [name, { testOf }] of Object.entries(GROUPS)) {
  const kept = Object.keys(testOf).filter(
    (file) => parts.length === 0 || parts.some((part) => part === name || part === file),
  );
  if (kept.length > 0) chosen.push([name, kept]);
}
if (chosen.length === 0) {
  console.error(`Name a group (${Object.keys(GROUPS).join(", ")}) or one of its files, or nothing for all.`);
  process.exit(2);
}
const mutate = chosen.flatMap(([, files]) => files);
copyForMutation(mutate);
process.chdir(COPY);
const results = await new Stryker({
  mutate,
  plugins: [fileURLToPath(new URL("plugins.js", import.meta.url))],
  testRunner: "warm",
  ignorers: ["prose"],
  inPlace: true,
  disableTypeChecks: false,
  concurrency: 1,
  logLevel: "error" as StrykerOptions["logLevel"],
  timeoutMS: 60_000,
  reporters: ["progress-append-only", "html", "json"],
}).runMutationTest();
const verdicts = chosen.map(([name, files]) =>
  judge(
    name,
    results.filter(({ fileName }) => files.includes(relative(".", fileName))),
  ),
);
process.exitCode = verdicts.every(Boolean) ? 0 : 1;
