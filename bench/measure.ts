import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Result {
  readonly name: string;
  readonly ratio: number;
  readonly target: number;
  readonly met: boolean;
  /** The figures behind the ratio. */
  readonly detail: string;
}

export function atMost(name: string, ratio: number, target: number, detail: string): Result {
  return { name, ratio: Number(ratio.toFixed(3)), target, met: ratio <= target, detail };
}

export function atLeast(name: string, ratio: number, target: number, detail: string): Result {
  return { ...atMost(name, ratio, target, detail), met: ratio >= target };
}

export function percentile(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil(share * values.length) - 1)];
}

export function median(values: ArrayLike<number>): number {
  return percentile(values, 0.5);
}

export function counted(names: readonly string[]): Record<string, number> {
  return Object.fromEntries(names.map((name) => [name, names.filter((other) => other === name).length]));
}

const scratch = mkdtempSync(join(tmpdir(), "reins-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function newFolder(): string {
  return mkdtempSync(join(scratch, "run-"));
}

export const CLI = join(import.meta.dirname, "../src/cli/main.js");

/** Runs a fresh Node process, and gives what it printed. */
export function node(...args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 28 });
}

/** A command's flag. A bad one ends the process. */
export function wholeNumber<Flag extends string>(
  values: Record<Flag, string>,
  flag: Flag,
  least: number,
): number {
  if (/^\d+$/.test(values[flag]) && Number(values[flag]) >= least) return Number(values[flag]);
  console.error(`--${flag} is "${values[flag]}". Give a whole number from ${least}.`);
  process.exit(2);
}
