import { type Cell, createRuntime, type LedgerEntry, simulate, standIn } from "reins";
import { Random } from "../../actors/random.ts";

/** `during` is `delayMs` into the write, and `later` is `delayMs` after it. */
export interface Point {
  readonly write: string;
  readonly side: "before" | "during" | "after" | "later";
  readonly delayMs: number;
}

export interface Write {
  readonly name: string;
  readonly seed: number;
  /** Until the next write. */
  readonly gapMs: number;
}

/** About as long as a disk takes over a write. */
const WRITE_MS = 8;

/** A write is named by its last entry, such as "intent grasp". */
export function nameOf(entry: LedgerEntry): string {
  return "key" in entry ? `${entry.kind} ${entry.key.split(".").at(-3)}` : entry.kind;
}

/** The writes of an undisturbed mission. */
export async function rehearse(cell: Cell, seed: number): Promise<Write[]> {
  const seen: { name: string; atMs: number }[] = [];
  let atMs = 0;
  const append = async (entries: readonly LedgerEntry[]): Promise<void> =>
    void seen.push({ name: nameOf(entries[entries.length - 1]), atMs });
  const ledger = { file: "rehearsal", entries: [], append, close: async () => undefined };
  const robot = await simulate(cell, { seed });
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed }), seed, ledger });
  runtime.states$.subscribe(({ t }) => {
    atMs = t;
  });
  await runtime.run();
  return seen.map(({ name, atMs }, index) => ({ name, seed, gapMs: (seen[index + 1]?.atMs ?? atMs) - atMs }));
}

/** Both sides of each write, as far as `count` goes. Of the rest, a quarter are inside writes and the others in motion. */
export function drawPoints(writes: readonly Write[], count: number, seed: number): Point[] {
  const random = new Random(seed, "crashes");
  const names = [...new Set(writes.map(({ name }) => name))];
  const sides = [...names, "resumed"].flatMap((write): Point[] => [
    { write, side: "before", delayMs: 0 },
    { write, side: "after", delayMs: 0 },
  ]);
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random.uniform(0, items.length))];
  const shuffled = (points: Point[]): Point[] =>
    points
      .map((point) => ({ point, rank: random.uniform() }))
      .sort((one, other) => one.rank - other.rank)
      .map(({ point }) => point);
  const points = shuffled(sides).slice(0, Math.ceil(count / 2));
  // A motion is drawn as often as it is long.
  const motions = writes
    .filter(({ name }) => name.startsWith("accepted"))
    .flatMap((write) => Array<Write>(Math.ceil(write.gapMs / 500)).fill(write));
  while (points.length < count) {
    const { name, gapMs } = pick(motions);
    if (points.length % 4 === 0)
      points.push({ write: pick(names), side: "during", delayMs: random.uniform(0, WRITE_MS) });
    else points.push({ write: name, side: "later", delayMs: random.uniform(0, gapMs) });
  }
  // Only a mission that is killed elsewhere gets to be resumed, so these must not be left till last.
  const isResumed = ({ write }: Point): number => Number(write === "resumed");
  return shuffled(points).sort((one, other) => isResumed(other) - isResumed(one));
}
