import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openRunView } from "../../dist/src/console/data/run-view.js";
import { exportTopic, findStory, runStory } from "../../dist/src/index.js";

export async function play(name: string) {
  const record = mkdtempSync(join(tmpdir(), "story-"));
  await runStory(await findStory(name), { record });
  return record;
}

export async function view(run: string, isLive = () => false) {
  const opened = await openRunView(run, { isLive });
  onTestFinished(() => opened.close());
  return opened;
}

/** The packets as `reins export` reads them, from the front of the file. */
export async function exported(run: string, topic: string) {
  let text = "";
  for await (const block of exportTopic(run, topic)) text += block;
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export const everyTick = (toMs: number, joint = 0) => ({ fromMs: 0, toMs, buckets: 10_000, joint });
