import { expect, it } from "vitest";
import { loadCell, readyStories, runStory, verify } from "../../dist/src/index.js";
import { PROMISE_NAMES } from "../../src/verify/promises.ts";
import { sortingCell, switchCell } from "../charts/cells.ts";
import { expectCaught, PLANTED } from "../verify/planted.ts";

it.each([
  ["the insert cell", () => loadCell("insert"), "insert"],
  ["the wipe cell", () => loadCell("wipe"), "wipe"],
  ["a host's skill that branches and loops", sortingCell, "sort"],
  ["a host's skill with every kind of lease", switchCell, "switch"],
])("passes %s", async (_, load, skill) => {
  expect(await verify(await load(), { skill })).toMatchObject({ result: "passed", counterexample: null });
});

it.each(Object.keys(PLANTED))("catches %s, with a story that plays", expectCaught);

it("finds no breach in the live signals of any ready story", async () => {
  const promises = PROMISE_NAMES.filter((name) => name !== "recovery");
  const failures = [];
  for (const story of await readyStories()) {
    const played = await runStory({ ...story, expect: { promises } });
    failures.push(...played.failures.map((failure) => `${story.name}: ${failure}`));
  }
  expect(failures).toEqual([]);
}, 120_000);
