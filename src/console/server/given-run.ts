import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RECORD_FILE } from "../../record/format/layout.ts";
import { openRunView, type RunView } from "../data/run-view.ts";
import type { ServerOrder } from "./messages.ts";
import { cardOf } from "./story-cards.ts";

/** A writer touches its file several times a second, even with nothing to write. */
const SILENCE_MS = 3000;
/** Our own host is known to be alive, so only its recorder's failure can explain a silence. */
const HOST_SILENCE_MS = 15_000;
const RETRY_MS = 50;

function wasTouchedWithin(file: string, ms: number): boolean {
  const touchedMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - touchedMs) < ms;
}

/** Opens the run that the console was started for. With `live`, waits for its record to begin. */
export async function openGivenRun(run: string, { story, live }: ServerOrder): Promise<RunView> {
  const folder = basename(run) === RECORD_FILE ? dirname(run) : run;
  const file = join(folder, RECORD_FILE);
  const isLive = (): boolean => wasTouchedWithin(file, live ? HOST_SILENCE_MS : SILENCE_MS);
  const options = { story: story ? await cardOf(story) : undefined, isLive };
  while (live && !statSync(file, { throwIfNoEntry: false })?.size) await sleep(RETRY_MS);
  return openRunView(folder, options);
}
