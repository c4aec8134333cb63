import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";

/** One test, for any runner. */
export interface Case {
  readonly name: string;
  /** Why it cannot be run here. Its `run` then throws, so that it never counts as passed. */
  readonly skip?: string;
  /** Throws on failure. */
  readonly run: () => Promise<void>;
}

export type Factory<Made> = (cell: Cell) => Made | Promise<Made>;

export function caseOf(name: string, run: () => Promise<void>, skip?: string): Case {
  if (skip === undefined) return { name, run };
  return { name, skip, run: () => Promise.reject(new Error(`Skipped, and so not passed: ${skip}`)) };
}

export function demand(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export function checkCell(cell: Cell): void {
  if (typeof cell?.hash !== "string") throw new InputError("`cell` is no cell. Pass `await loadCell(file)`.");
}

export function checkFactory(key: "robot" | "policy", factory: unknown): void {
  if (typeof factory === "function") return;
  throw new InputError(`\`${key}\` is no factory. Each case needs its own, so pass \`(cell) => ${key}\`.`);
}

/** Closes the adapter whatever happens. A failure to close is for the case about closing to report. */
export async function closing<Value>(
  adapter: { close?(): unknown },
  use: () => Promise<Value>,
): Promise<Value> {
  try {
    return await use();
  } finally {
    await Promise.allSettled([(async () => adapter.close?.())()]);
  }
}
