import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime, type Ledger, loadCell, openLedger, simulate, standIn } from "reins";
import { Store } from "../../src/ledger/store.ts";
import { judge } from "../judge.ts";
import { atMost, median, newFolder, type Result } from "../measure.ts";

// Opening a long ledger against a short one, and a paced mission's lateness with a ledger against without.
// Rounds alternate, so that all sides see the same machine.

const OPENINGS = 15;
const ROUNDS = 3;
const DURATION_S = 8;
const SLOW_WRITE_MS = 300;
const MISSIONS_PER_WRITE = 1000;
const cell = await loadCell("deliver");
const newFile = (): string => join(newFolder(), "ledger.db");

async function mission(ledger: Ledger | string | undefined, durationS?: number): Promise<number> {
  const robot = await simulate(cell);
  const record = newFolder();
  const runtime = await createRuntime({
    cell,
    robot,
    policy: standIn(cell),
    ledger,
    record,
    paced: durationS !== undefined,
  });
  const { latenessMs } = await runtime.run({ durationS });
  await judge(record);
  return latenessMs?.p99 ?? 0;
}

/** The older missions are cut to one step, which keeps the file small. The last is whole. */
function ledgerOf(missions: number, entries: Ledger["entries"]): string {
  const file = newFile();
  const store = new Store(file);
  const brief = [{ ...entries[0], route: [] }, ...entries.slice(1, 4), ...entries.slice(-1)];
  const batch = Array.from({ length: MISSIONS_PER_WRITE }, () => brief).flat();
  for (let written = 0; written < missions; written += MISSIONS_PER_WRITE) store.append(batch);
  store.append(entries);
  store.close();
  return file;
}

/** Without the start of the ledger's thread, which would hide any growth. */
function openingMs(file: string): number {
  const startMs = performance.now();
  new Store(file).close();
  return performance.now() - startMs;
}

async function opening(): Promise<Result> {
  const sample = newFile();
  await mission(sample);
  const ledger = await openLedger(sample);
  await ledger.close();
  const files = [10_000, 100_000].map((missions) => ledgerOf(missions, ledger.entries));
  const rounds = Array.from({ length: OPENINGS }, () => files.map(openingMs));
  const [short, long] = files.map((_, side) => median(rounds.map((round) => round[side])));
  const detail = `${long.toFixed(2)} ms against ${short.toFixed(2)} ms`;
  return atMost("opening a ledger, 100,000 missions / 10,000", long / short, 2, detail);
}

async function slowLedger(): Promise<Ledger> {
  const ledger = await openLedger(newFile());
  return { ...ledger, append: (entries) => sleep(SLOW_WRITE_MS).then(() => ledger.append(entries)) };
}

async function lateness(): Promise<Result[]> {
  const [without, usual, slow]: number[][] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    without.push(await mission(undefined, DURATION_S));
    usual.push(await mission(newFile(), DURATION_S));
    slow.push(await mission(await slowLedger(), DURATION_S));
  }
  const against = (name: string, ours: number[]): Result => {
    const detail = `p99 ${median(ours).toFixed(3)} ms against ${median(without).toFixed(3)} ms`;
    return atMost(`p99 lateness, ${name} / no ledger`, median(ours) / median(without), 1.5, detail);
  };
  return [against("with a ledger", usual), against(`with writes of ${SLOW_WRITE_MS} ms`, slow)];
}

const latenesses = await lateness();
console.log(JSON.stringify([await opening(), ...latenesses]));
