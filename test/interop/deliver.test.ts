import { expect, test } from "vitest";
import { runStory } from "../../dist/src/index.js";

const SLOW = { timeout: 120_000 };

async function deliver(seed, faults = []) {
  const story = { version: 1, name: "sweep", description: "One mission.", cell: "deliver", durationS: 90 };
  const { summary } = await runStory({ ...story, seed, faults, expect: { outcome: "succeeded" } });
  const { outcome, cause, truth, figures, commandHash } = summary;
  const realigned = figures.cards.some(({ card }) => card?.endsWith("-realign"));
  return { seed, outcome, cause: cause?.code, part: truth.part, realigned, commandHash };
}

test("each seed delivers the carton, some after a realignment and some without", SLOW, async () => {
  const runs = [];
  for (let seed = 0; seed < 12; seed++) runs.push(await deliver(seed));
  expect(runs.filter(({ outcome, part }) => outcome !== "succeeded" || part !== "in the region")).toEqual([]);
  expect(new Set(runs.map(({ realigned }) => realigned))).toEqual(new Set([true, false]));
  expect(await deliver(3)).toEqual(runs[3]);
});

test.for([
  [["object-stuck"], "PLACEMENT_UNVERIFIED", "in the gripper"],
  [["object-dropped"], "PLACEMENT_UNVERIFIED", "elsewhere"],
  [["object-dropped@to-place"], "OBJECT_MISPLACED", "elsewhere"],
  [["object-hidden"], "CARD_FAILED", "where it began"],
  [["object-hidden@to-place"], "OBJECT_UNKNOWN", "in the gripper"],
  [["object-hidden@retreat"], "PLACEMENT_UNVERIFIED", "in the region"],
  [["look-alike"], "PLACEMENT_UNVERIFIED", "in the region"],
  [["look-alike@retreat", "object-dropped"], "PLACEMENT_UNVERIFIED", "elsewhere"],
])("%s is no success", SLOW, async ([faults, cause, part]) => {
  expect(await deliver(1, faults)).toMatchObject({ outcome: "recover_required", cause, part });
});
