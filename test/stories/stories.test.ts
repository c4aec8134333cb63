import { expect, test } from "vitest";
import { readyStories } from "../../dist/src/index.js";
import { play } from "./play.ts";
import { brokenPromises } from "./promises.ts";

test.each(await readyStories())("$name: $description", async (story) => {
  const { failures, cell, commands, inputs } = await play(story);
  expect(failures).toEqual([]);
  expect(brokenPromises(cell, commands, inputs)).toEqual([]);
});
