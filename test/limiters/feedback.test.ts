import { expect, it } from "vitest";
import { Feedback } from "../../actors/drives/feedback.ts";
import { stateOf } from "./ticks.ts";

/** At 100 Hz. A reading is its position and its stamp, and null is none. */
function after(readings, robot = {}) {
  const cell = { robot: { rateHz: 100, maxStateAgeMs: 100, ...robot }, limits: { joints: ["lift"] } };
  const feedback = new Feedback(cell, "torque");
  for (const [tick, reading] of readings.entries())
    feedback.observe({ valid: reading !== null, q: [reading?.[0]], eventT: reading?.[1] }, 100 + 10 * tick);
  return feedback;
}
const first = [1, 100];

it.each([
  ["a period", [[3, 110]], 1, 200],
  ["a period with jitter in its stamp", [[3, 103]], 1, 200],
  ["the periods that were played", [null, [3, 110]], 2, 100],
  ["the periods between the stamps", [[3, 140]], 4, 50],
  [
    "no reading that is served again",
    [
      [3, 110],
      [9, 110],
    ],
    1,
    200,
  ],
])("takes a speed over %s", (_, readings, atPeriod, speed) => {
  const feedback = after([first, ...readings]);
  expect([feedback.q, feedback.atPeriod, ...feedback.speed]).toEqual([[3], atPeriod, speed]);
});

it("keeps the speed apart from its error", () => {
  const feedback = after([first, [3, 110]]);
  feedback.compare(stateOf(10, 3));
  expect([...feedback.speedError, ...feedback.speed]).toEqual([100, 200]);
});

it("filters the speed", () => {
  expect(after([first, [3, 120], [5, 140]], { speedFilterMs: 60 }).speed[0]).toBe(25 + 75 / 4);
});

it("is blind before its first reading, and three periods after its last", () => {
  const runs = [[], [first, null, null, null], [first, null, null, null, null]];
  expect(runs.map((run) => after(run))).toMatchObject(
    [true, false, true].map((blind) => ({ blind, isNew: false })),
  );
});

it("compares a new reading with the command before it, and keeps that error until the next", () => {
  const feedback = after([first, [3, 110]]);
  feedback.compare(stateOf(10, 4));
  feedback.observe({ valid: true, q: [3], eventT: 110 }, 120);
  feedback.compare(stateOf(20, 10));
  expect([...feedback.error, ...feedback.speedError]).toEqual([3, 200]);
});
