export interface JsonFlag {
  readonly json?: boolean;
}

export const JSON_HELP = "print one JSON object, and nothing else, on standard output";

/** Progress goes to standard error, so that standard output holds the result alone. */
export function tell(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Prints a command's result, and sets the exit code. */
export function conclude(flags: JsonFlag, result: object, describe: () => string, good: boolean): void {
  process.stdout.write(`${flags.json ? JSON.stringify(result) : describe()}\n`);
  process.exitCode = good ? 0 : 1;
}

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(3)} s`;
}

/** Lines up the columns of some rows. */
export function table(rows: readonly (readonly string[])[], indent = "  "): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map(
      (row) =>
        indent +
        row
          .map((text, column) => text.padEnd(widthOf(column)))
          .join("  ")
          .trimEnd(),
    )
    .join("\n");
}

/** As one word for a shell. */
export const quoted = (word: string): string =>
  /^[\w.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
