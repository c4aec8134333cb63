import { expect, test } from "vitest";
import { insertWith } from "./insert-seed.ts";

test.each([1, 2, 3])("seed %i puts the peg in a hole whose place nobody knows exactly", async (seed) => {
  expect(await insertWith(seed)).toMatchObject({ claimed: true, inserted: true });
});
