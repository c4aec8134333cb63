import { rmSync } from "node:fs";
import { Random } from "../../actors/random.ts";
import { newFolder } from "../measure.ts";
import { isRefusal, type Target } from "./target.ts";

export interface Course {
  readonly seed: number;
  readonly cases: number;
  /** The first case's number. */
  readonly from?: number;
}

export interface Tally {
  read: number;
  refused: number;
  readonly faults: string[];
}

/** No sample is over 1 MB. */
const MAX_GROWTH_MB = 256;

/** A case depends only on the seed, the reader's name and its number. */
export async function play(
  name: string,
  target: Target,
  { seed, cases, from = 0 }: Course,
  onCase?: (index: number, tally: Tally) => void,
): Promise<Tally> {
  const tally: Tally = { read: 0, refused: 0, faults: [] };
  const folder = newFolder();
  const closers = [(): void => rmSync(folder, { recursive: true })];
  try {
    const trial = await target.open(folder, closers);
    for (let index = from; index < cases * target.share; index++) {
      onCase?.(index, tally);
      const before = process.memoryUsage.rss();
      try {
        await trial(new Random(seed, `${name} ${index}`));
        tally.read++;
      } catch (error) {
        if (isRefusal(target, error)) tally.refused++;
        else tally.faults.push(`case ${index}: ${String((error as Error)?.stack ?? error).slice(0, 600)}`);
      }
      const grownMb = Math.round((process.memoryUsage.rss() - before) / 2 ** 20);
      if (grownMb > MAX_GROWTH_MB) tally.faults.push(`case ${index}: it took ${grownMb} MB`);
    }
  } finally {
    for (const close of closers.reverse()) close();
  }
  return tally;
}
