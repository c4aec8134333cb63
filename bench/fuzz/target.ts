import { join } from "node:path";
import type { Random } from "../../actors/random.ts";
import { InputError } from "../../src/errors.ts";

/** Makes one input from the random numbers, reads it, and asserts what must hold of a result. */
export type Trial = (random: Random) => unknown;

export interface Target {
  /** Of `--cases`, how many this reader gets. Slow readers get fewer. */
  readonly share: number;
  /** What this reader's own errors say. Without it, they are InputErrors. */
  readonly refusal?: RegExp;
  /** Makes the valid samples in an empty folder. */
  open(folder: string, closers: (() => void)[]): Trial | Promise<Trial>;
}

export const ROOT = join(import.meta.dirname, "../../..");
export const SAMPLES = join(ROOT, "bench/fuzz/samples");

/** The engine's words, which are no clearer for being wrapped in an error of ours. */
export const ENGINE_WORDS =
  /Cannot (read|set|convert|destructure|create|use)|is not (a function|iterable)|Invalid (typed )?array length|Invalid string length|call stack|outside (the|buffer) bounds|out of bounds|It must be >=|URI malformed|allocation failed|Aborted\(/;

export function isRefusal({ refusal }: Target, error: unknown): boolean {
  if (!(error instanceof Error) || ENGINE_WORDS.test(error.message)) return false;
  return refusal ? error.name === "Error" && refusal.test(error.message) : error instanceof InputError;
}

export async function drain<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
