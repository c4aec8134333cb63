import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { audit, findStory, loadCell, readyStories, replay, runStory } from "../../dist/src/index.js";
import { geometryFault } from "./geometry.ts";
import { brokenPromises } from "./promises.ts";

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

/** A reset after a refusal takes the gate back to where the arm was left. The arm does not make that step. */
function stretchesOf(commands, inputs) {
  const cuts = inputs.filter(({ input }) => input.type === "executor.stopped").map(({ cycle }) => cycle);
  return [0, ...cuts].map((from, at) => commands.slice(from, cuts[at]));
}

/** Records each story, and audits, replays and repeats it. They are dealt out to files that run side by side. */
export async function testStoryRecords(share: number, shares: number) {
  const stories = (await readyStories()).filter((_, index) => index % shares === share);
  test.each(stories)("$name: $description", async (story) => {
    const record = join(await scratchFolder(), "run");
    const { failures, summary, cell, commands, inputs } = await play(story, record);
    expect(failures).toEqual([]);
    const { passed, promises } = await audit(record);
    expect(Object.values(promises).flatMap(({ first }) => first ?? [])).toEqual([]);
    expect(passed).toBe(true);
    expect(brokenPromises(cell, commands, inputs)).toEqual([]);
    for (const stretch of stretchesOf(commands, inputs))
      expect(await geometryFault(cell, stretch)).toBeUndefined();
    expect((await runStory(story)).summary.commandHash).toBe(summary.commandHash);
    expect(await replay(record)).toMatchObject({ matches: true, commandHash: summary.commandHash });
  });
}
