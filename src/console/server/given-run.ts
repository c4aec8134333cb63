import { type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RECORD_FILE } from "../../record/format/layout.ts";
import { openRunView, type RunView } from "../data/run-view.ts";
import type { ServerOrder } from "./messages.ts";
import { cardOf } from "./story-cards.ts";

/** Our own host is known to be alive, so its recorder is given longer than a stranger's. */
const HOST_SILENCE_MS = 15_000;
const RETRY_MS = 50;

/** Resolves once the record has begun, to a test of whether its writer lives. */
async function awaitWriter(folder: string): Promise<() => boolean> {
  const stat = (): Stats | undefined => statSync(join(folder, RECORD_FILE), { throwIfNoEntry: false });
  while (!stat()?.size) await sleep(RETRY_MS);
  // The header is one write, which may be under way.
  await sleep(RETRY_MS);
  return () => Date.now() - (stat()?.mtimeMs ?? 0) < HOST_SILENCE_MS;
}

export async function openGivenRun(run: string, { story, live }: ServerOrder): Promise<RunView> {
  return openRunView(run, {
    story: story ? await cardOf(story) : undefined,
    isLive: live ? await awaitWriter(run) : undefined,
  });
}
