import { Command, InvalidArgumentError } from "commander";
import { InputError } from "../../src/index.ts";
import { ROUND_S } from "./schedule.ts";
import { type Plan, type Report, soakReal, soakSimulated } from "./soak.ts";

// One long run with recurring faults: does anything grow, and does the record pass its audit?

/** Enough for every kind of fault, a warm-up and three samples. */
const LEAST_ROUNDS = 4;

function numberFrom(least: number): (text: string) => number {
  return (text) => {
    if (Number.isFinite(Number(text)) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${rounded(least)}.`);
  };
}

function rounded(value: unknown): unknown {
  return typeof value === "number" ? Number(value.toFixed(3)) : value;
}

function print({ figures, trends, failures }: Report): void {
  const cells = (row: object) => Object.entries(row).map(([column, value]) => [column, rounded(value)]);
  console.table(Object.fromEntries(trends.map(({ name, ...row }) => [name, Object.fromEntries(cells(row))])));
  for (const [name, figure] of Object.entries({ ...figures, tookS: Math.round(performance.now() / 1000) }))
    console.log(`${name}: ${JSON.stringify(figure, (_, value) => rounded(value))}`);
  console.log(failures.length === 0 ? "Passed." : ["Failed:", ...failures].join("\n  "));
}

async function play(
  soak: typeof soakReal,
  durationS: number,
  flags: Pick<Plan, "seed" | "priority">,
): Promise<void> {
  const interruption = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interruption.abort());
  const { signal } = interruption;
  try {
    const report = await soak({
      ...flags,
      rounds: Math.round(durationS / ROUND_S),
      signal,
      tell: console.error,
    });
    print(report);
    process.exitCode = report.failures.length === 0 ? 0 : 1;
  } catch (error) {
    if (!(signal.aborted || error instanceof InputError)) throw error;
    console.error((error as Error).message);
    process.exitCode = signal.aborted ? 1 : 2;
  }
}

const program = new Command("npm run soak --").exitOverride(({ exitCode }) => process.exit(exitCode && 2));
program
  .command("simulated")
  .option("--hours <n>", "simulated time", numberFrom((LEAST_ROUNDS * ROUND_S) / 3600), 4)
  .action((flags) => play(soakSimulated, 3600 * flags.hours, flags));
program
  .command("real")
  .option("--minutes <n>", "real time", numberFrom((LEAST_ROUNDS * ROUND_S) / 60), 20)
  .option("--priority <n>", "a real-time priority for the control thread", numberFrom(1))
  .action((flags) => play(soakReal, 60 * flags.minutes, flags));
for (const command of program.commands) command.option("--seed <n>", "for the faults", numberFrom(0), 0);
await program.parseAsync();
