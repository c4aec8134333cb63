import { expect, it } from "vitest";
import { loadCell } from "../../dist/src/index.js";
import { taskCases } from "../../dist/src/testing/api.js";
import { readyCell, sortingCell } from "../charts/cells.ts";
import { failuresOf, idealRobot } from "../testing/outcomes.ts";

// The stand-in never meets the fixture early, and the simulated peg always seats.
const except = [
  "PRE_CONTACT.approach: evidence [touchConfirmed, modeAcknowledged, wrenchIsFresh, contactEnvelopeValid]",
  "CONTACT.insert: card.failed",
];

it("plays the insert cell's generated paths on the simulator", async () => {
  const cell = await loadCell("insert", { overrides: { robot: { rateHz: 250 } } });
  const { cases, coverage } = taskCases({ cell, except });
  expect(await failuresOf(cases)).toEqual({});
  expect(coverage()).toMatchObject({ verdict: "incomplete", uncovered: [], unplayable: except });
}, 180_000);

it("passes the follow cell on the simulator and the stand-in", async () => {
  const { cases, coverage } = taskCases({ cell: await readyCell("follow") });
  expect(await failuresOf(cases)).toEqual({});
  expect(coverage()).toMatchObject({ verdict: "passed", uncovered: [], unplayable: [] });
});

it("passes a skill that branches, loops and retries, with each guard true, false and unknown", async () => {
  const cell = await sortingCell();
  const { cases, coverage } = taskCases({ cell, robot: idealRobot });
  expect(await failuresOf(cases)).toEqual({});
  expect(coverage().verdict).toBe("passed");
  const names = cases.map(({ name }) => name).join("\n");
  for (const guard of cell.extension.guards) expect(names).toContain(`${guard} is unknown`);
  expect(names).toContain("VALIDATE: stays when doorShut is false");
});
