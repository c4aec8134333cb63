import { expect, it } from "vitest";
import { loadCell, verify } from "../../dist/src/index.js";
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
