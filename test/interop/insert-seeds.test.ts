import { expect, test } from "vitest";
import { insertWith } from "../stories/insert-seed.ts";

test("at least 95 of 100 seeds are inserted, with no false success", { timeout: 600_000 }, async () => {
  const runs = [];
  for (let seed = 0; seed < 100; seed++) runs.push(await insertWith(seed));
  expect(runs.filter(({ claimed, inserted }) => claimed && !inserted)).toEqual([]);
  expect(runs.filter(({ claimed }) => claimed).length).toBeGreaterThanOrEqual(95);
});
