import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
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
  readonly wallMs: number;
  /** Of its last tick. */
  readonly runMs: number;
}

const cell = await loadCell("deliver");

/** Kills this process at the first point that a run reaches. */
class Doom {
  private runMs = 0;
  private readonly due: { readonly index: number; readonly runMs: number }[] = [];
  private readonly fuses: Promise<void>[] = [];

  constructor(private readonly points: readonly Point[]) {}

  wrap(ledger: Ledger): Ledger {
    const append: Ledger["append"] = async (entries) => {
      this.reach(entries.map(nameOf), "before", "during");
      await Promise.all([ledger.append(entries), ...this.fuses]);
      this.reach(entries.map(nameOf), "after", "later");
    };
    return { ...ledger, append };
  }

  tick(runMs: number): void {
    this.runMs = runMs;
    for (const point of this.due) if (runMs >= point.runMs) this.die(point.index);
  }

  private reach(names: readonly string[], ...sides: Point["side"][]): void {
    this.points.forEach(({ write, side, delayMs }, index) => {
      if (!names.includes(write) || !sides.includes(side)) return;
      if (side === "later") this.due.push({ index, runMs: this.runMs + delayMs });
      else if (side === "during") this.fuses.push(sleep(delayMs).then(() => this.die(index)));
      else this.die(index);
    });
  }

  private die(index: number): void {
    writeSync(1, JSON.stringify({ index, wallMs: wallMs(), runMs: this.runMs } satisfies LastWords));
    process.kill(process.pid, "SIGKILL");
  }
}

async function run({ url, ledger: file, seed, points }: Job): Promise<Pick<Summary, "outcome" | "cause">> {
  const doom = new Doom(points);
  const ledger = doom.wrap(await openLedger(file));
  const robot = await robotAt(url, cell);
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed }), seed, ledger });
  runtime.states$.subscribe(({ t }) => doom.tick(t));
  const { outcome, cause } = await runtime.run();
  return { outcome, cause };
}

const calls = { run };
export type Coordinator = typeof calls;
offer(calls);
