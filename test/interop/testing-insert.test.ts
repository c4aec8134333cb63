import { expect, it } from "vitest";
import { loadCell } from "../../dist/src/index.js";
import { taskCases } from "../../dist/src/testing/api.js";
import { failuresOf } from "../testing/outcomes.ts";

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
