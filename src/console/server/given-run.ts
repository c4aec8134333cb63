import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { explainBringup } from "../../bringup/story.ts";
import { RECORD_FILE } from "../../record/format/layout.ts";
import { openRunView, type RunView } from "../data/run-view.ts";
import type { ServerOrder } from "./messages.ts";
import { cardOf } from "./story-cards.ts";

/** Our own host is known to be alive, so its recorder is given longer than a stranger's. */
const HOST_SILENCE_MS = 15_000;
const RETRY_MS = 50;

/** A bring-up's first runtime may leave no record, and it may end with none at all. */
function isWorthOpening(folder: string): boolean {
  const bringup = explainBringup(folder);
  if (bringup?.ending) return true;
  const record = bringup ? bringup.record : folder;
  return record !== null && Boolean(statSync(join(record, RECORD_FILE), { throwIfNoEntry: false })?.size);
}

export async function openGivenRun(run: string, { story, live }: ServerOrder): Promise<RunView> {
  const card = story ? await cardOf(story) : undefined;
  if (!live) return openRunView(run, { story: card });
  while (!isWorthOpening(run)) await sleep(RETRY_MS);
  // The header is one write, which may be under way.
  await sleep(RETRY_MS);
  return openRunView(run, {
    story: card,
    isLive: (silentMs) => silentMs < HOST_SILENCE_MS,
    isSupervised: true,
  });
}
