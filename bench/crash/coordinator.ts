import { writeSync } from "node:fs";
import { createRuntime, type Ledger, loadCell, openLedger, robotAt, type Summary, standIn } from "reins";
import { offer, wallMs } from "./child.ts";
import { nameOf, type Point } from "./points.ts";

// The process that gets killed. It uses the public API alone, and wraps its ledger to find the moment.

export interface Job {
  readonly url: string;
  readonly ledger: string;
  readonly seed: number;
  /** It dies at the first of these that it reaches. */
  readonly points: readonly Point[];
}

export interface LastWords {
  readonly index: number;
  readonly atMs: number;
}

const cell = await loadCell("deliver");

function die(index: number): void {
  writeSync(1, JSON.stringify({ index, atMs: wallMs() } satisfies LastWords));
  process.kill(process.pid, "SIGKILL");
}

function doomed(ledger: Ledger, points: readonly Point[], timers: NodeJS.Timeout[]): Ledger {
  const reach = (names: readonly string[], ...sides: Point["side"][]): void =>
    points.forEach(({ write, side, delayMs }, index) => {
      if (!names.includes(write) || !sides.includes(side)) return;
      if (delayMs === 0) die(index);
      else timers.push(setTimeout(die, delayMs, index));
    });
  return {
    ...ledger,
    async append(entries) {
      reach(entries.map(nameOf), "before", "during");
      await ledger.append(entries);
      reach(entries.map(nameOf), "after", "later");
    },
  };
}

async function run({ url, ledger: file, seed, points }: Job): Promise<Pick<Summary, "outcome" | "cause">> {
  const timers: NodeJS.Timeout[] = [];
  const ledger = doomed(await openLedger(file), points, timers);
  const robot = await robotAt(url, cell);
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed }), seed, ledger });
  const { outcome, cause } = await runtime.run();
  timers.forEach(clearTimeout);
  return { outcome, cause };
}

const calls = { run };
export type Coordinator = typeof calls;
offer(calls);
