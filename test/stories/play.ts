import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { findStory, loadCell, runStory } from "../../dist/src/index.js";

export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), "reins-story-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Plays a story, or the ready one of that name, and keeps its packets. */
export async function play(source, record?: string) {
  const story = typeof source === "string" ? await findStory(source) : source;
  const seen = { commands: [], states: [], chunks: [], requests: [], transitions: [], inputs: [] };
  const watch = (streams) => {
    for (const [topic, packets] of Object.entries(seen))
      streams[`${topic}$`].subscribe((one) => packets.push(one));
  };
  const result = await runStory(story, { record, watch });
  return { ...result, ...seen, cell: await loadCell(story.cell, { overrides: story.overrides }) };
}
