import { expect, it } from "vitest";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { ObjectWatch } from "../../actors/mission/object-watch.ts";
import { PlacementCheck } from "../../actors/mission/placement-check.ts";
import { loadCell } from "../../src/index.ts";

const skill = resolveSkill(await loadCell("deliver"));
const SEEN = { featuresMatch: true, trackId: "a" };
const CARRIED = {
  ...SEEN,
  holding: true,
  regionEmpty: true,
  gripperOpen: false,
  inRegion: false,
  movesWithGripper: true,
};
const PLACED = {
  ...SEEN,
  holding: false,
  regionEmpty: false,
  gripperOpen: true,
  inRegion: true,
  movesWithGripper: false,
};

function judge(carried, ...looks) {
  const object = new ObjectWatch(500);
  const check = new PlacementCheck(object);
  object.enter(skill.card("to-place"));
  for (const [atMs, change] of carried.entries()) object.add({ ...CARRIED, ...change, atMs });
  return looks.map((change, index) => {
    const card = skill.card(index === 0 ? "verify" : "verify-again");
    const seen = { ...PLACED, ...change, atMs: 1000 * index + 1400 };
    object.enter(card);
    check.enter(card, 1000 * index + 1000);
    object.add(seen);
    check.add(seen);
    return check.placed === true ? "placed" : check.detail;
  });
}

it.each([
  ["placed", [{}], {}],
  ["featuresMatch is false", [{}], { featuresMatch: false }],
  ["regionWasEmpty is false", [{ regionEmpty: false }], { regionEmpty: true }],
  ["regionWasEmpty is unknown", [{ regionEmpty: "unknown" }], { regionEmpty: true }],
  ["sameTrack is false", [{}], { trackId: "b" }],
  ["sameTrack is false", [{}, { trackId: "b" }], {}],
  ["sameTrack is unknown", [{}], { trackId: null }],
  ["gripperOpen is false", [{}], { gripperOpen: false }],
  ["inRegion is unknown", [{}], { inRegion: "unknown" }],
  ["apartFromGripper is unknown", [{}], { movesWithGripper: "unknown" }],
])("a placement's verdict: %s", (verdict, carried, look) => {
  expect(judge(carried, look)).toEqual([verdict]);
});

it("never adds up two observations", () => {
  expect(judge([{}], { inRegion: false }, { gripperOpen: false })).toEqual([
    "inRegion is false",
    "gripperOpen is false",
  ]);
});
