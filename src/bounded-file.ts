import { readFileSync, statSync } from "node:fs";

export const MIB = 2 ** 20;

/** Refuses, unread, a larger file and anything that may have no end, such as a pipe. The caller names the place. */
export function readBounded(file: string, maxMib: number): Buffer {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error("it is not a plain file");
  if (stats.size <= maxMib * MIB) return readFileSync(file);
  throw new Error(`it has ${Math.ceil(stats.size / MIB)} MiB, and the limit is ${maxMib} MiB`);
}
