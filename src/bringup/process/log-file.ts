import { createReadStream, createWriteStream, type FSWatcher, mkdirSync, openSync, watch } from "node:fs";
import { stat, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

const DEFAULT_MAX_BYTES = 8 * 2 ** 20;
const REST_MS = 50;

// A child writes straight to its file. A pipe would cost the supervisor time, stall the child whenever the
// supervisor stalls, and break under an executor that is still playing its stop after the supervisor died.

export function openLog(file: string): number {
  mkdirSync(dirname(file), { recursive: true });
  return openSync(file, "a");
}

/** Past its limit, a log's newest part moves to FILE.1 and the log starts again. */
async function trim(file: string, maxBytes: number): Promise<void> {
  const { size } = await stat(file);
  if (size <= maxBytes) return;
  try {
    const newest = createReadStream(file, { start: size - maxBytes, end: size - 1, highWaterMark: 2 ** 20 });
    await pipeline(newest, createWriteStream(`${file}.1`));
  } finally {
    await truncate(file);
  }
}

/** Trims the log as it grows, until the function that it returns is called. A quiet log costs nothing. */
export function boundLog(file: string, maxBytes = DEFAULT_MAX_BYTES): () => Promise<void> {
  let watcher: FSWatcher | undefined;
  let isOver = false;
  let trimming = Promise.resolve();
  // A log that was deleted, or a full disk, is no reason to stop a robot.
  const trimNext = (): Promise<void> =>
    (trimming = trimming.then(() => trim(file, maxBytes)).catch(() => {}));
  const rest = async (): Promise<void> => {
    watcher?.close();
    await trimming;
    await sleep(REST_MS, null, { ref: false });
    if (isOver) return;
    arm();
    void trimNext();
  };
  const arm = (): void => {
    try {
      watcher = watch(file, { persistent: false }).once("change", rest).once("error", rest);
    } catch {
      // With no watch to be had, resting and trimming take turns.
      void rest();
    }
  };
  arm();
  return () => {
    isOver = true;
    watcher?.close();
    return trimNext();
  };
}
