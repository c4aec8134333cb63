import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, readyStories, replay, runStory } from "../../dist/src/index.js";
import { PROMISE_NAMES } from "../../dist/src/verify/promises.js";
import { geometryFault } from "../stories/geometry.ts";
import { play, scratchFolder } from "../stories/play.ts";
import { brokenPromises } from "../stories/promises.ts";

const MONITORED = PROMISE_NAMES.filter((name) => name !== "recovery");

/** A reset after a refusal takes the gate back to where the arm was left. The arm does not make that step. */
function stretchesOf(commands, inputs) {
  const cuts = inputs.filter(({ input }) => input.type === "executor.stopped").map(({ cycle }) => cycle);
  return [0, ...cuts].map((from, at) => commands.slice(from, cuts[at]));
}

test.each(await readyStories())("$name: $description", async (story) => {
  const record = join(await scratchFolder(), "run");
  const { failures, summary, cell, commands, inputs } = await play(story, record);
  expect(failures).toEqual([]);
  const { passed, promises } = await audit(record);
  expect(Object.values(promises).flatMap(({ first }) => first ?? [])).toEqual([]);
  expect(passed).toBe(true);
  expect(brokenPromises(cell, commands, inputs)).toEqual([]);
  for (const stretch of stretchesOf(commands, inputs))
    expect(await geometryFault(cell, stretch)).toBeUndefined();
  // The repeat also shows the story's live signals to the monitors of `verify`.
  const again = await runStory({ ...story, expect: { promises: MONITORED } });
  expect(again.failures).toEqual([]);
  expect(again.summary.commandHash).toBe(summary.commandHash);
  expect(await replay(record)).toMatchObject({ matches: true, commandHash: summary.commandHash });
});
