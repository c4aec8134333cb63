import { on } from "node:events";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { InputError, messageOf } from "../errors.ts";
import { within } from "../within.ts";
import type { Entry } from "./entries.ts";
import type { Answer, Order } from "./thread.ts";

/** How long a disk may take over one write. */
const WRITE_TIMEOUT_MS = 5000;
const OPEN_TIMEOUT_MS = 30_000;

/** A ledger that is open, and locked against every other coordinator. */
export interface Ledger {
  readonly file: string;
  /** Of the last mission, as they were at the opening. */
  readonly entries: readonly Entry[];
  /** Writes all or none, and resolves once they are on the disk. */
  append(entries: readonly Entry[]): Promise<void>;
  close(): Promise<void>;
}

/** Waits for a ledger, but not for a disk that hangs. */
export function inTime<Value>(
  file: string,
  call: Promise<Value>,
  timeoutMs = WRITE_TIMEOUT_MS,
): Promise<Value> {
  return within(call, new AbortController(), timeoutMs).catch((error) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file}: the ledger failed (${messageOf(error)}). Check its disk.`);
  });
}

/** Opens a ledger on a thread of its own, and makes it if there is none. */
export async function openLedger(path: string): Promise<Ledger> {
  if (typeof path !== "string" || path === "") throw new InputError("The ledger has no name. Give a file.");
  const file = resolve(path);
  const script = createRequire(import.meta.url).resolve("#built/src/ledger/thread");
  const thread = new Worker(script, { workerData: file, execArgv: [] });
  const answers = on(thread, "message");
  // Only the timer of a wait keeps the process alive, so a ledger that is left open does not.
  thread.unref();
  const next = async (): Promise<Answer> => {
    const [answer]: Answer[] = (await answers.next()).value;
    if (answer.refusal) throw new InputError(`${file}: ${answer.refusal}`);
    return answer;
  };
  const order = async (message: Order): Promise<void> => {
    thread.postMessage(message);
    await inTime(file, next());
  };
  // The thread's end is what closes the file: libsql keeps it open for as long as a statement exists.
  const end = (): void => void thread.terminate();
  const { entries = [] } = await inTime(file, next(), OPEN_TIMEOUT_MS).catch((error) => {
    end();
    throw error;
  });
  let closing: Promise<void> | null = null;
  return { file, entries, append: order, close: () => (closing ??= order(null).finally(end)) };
}
