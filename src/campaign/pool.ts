import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import type { RunResult } from "./run-result.ts";

/** A packed kit in shared memory, so that a task does not copy its meshes. */
export interface SharedKit {
  readonly id: string;
  readonly bytes: Uint8Array;
}

export interface Task extends SharedKit {
  readonly index: number;
  /** A folder for the run's record. */
  readonly record?: string;
}

export interface Pool {
  play(task: Task): Promise<RunResult>;
  close(): Promise<void>;
}

export function share(packed: Uint8Array): SharedKit {
  const bytes = new Uint8Array(new SharedArrayBuffer(packed.length));
  bytes.set(packed);
  return { id: randomUUID(), bytes };
}

/** Threads that stay, each with its MuJoCo and its warm code. */
export async function openPool(threads: number): Promise<Pool> {
  const { Piscina } = await import("piscina");
  const pool = new Piscina<Task, RunResult>({
    filename: createRequire(import.meta.url).resolve("#built/src/campaign/thread"),
    minThreads: threads,
    maxThreads: threads,
    // The host's flags, such as --eval or a loader, are not meant for these threads.
    execArgv: [],
  });
  return { play: (task) => pool.run(task), close: () => pool.destroy() };
}
