import { expect, test } from "vitest";
import { closest } from "../../src/suggest.ts";

const WORDS = ["run", "replay", "export", "explain", "rateHz", "maxStateAgeMs", "box"];

test.each([
  ["replya", "replay"],
  ["rnu", "run"],
  ["explan", "explain"],
  ["RATE_HZ", "rateHz"],
  ["max-state-age", "maxStateAgeMs"],
  ["ｂｏｘ", "box"],
  ["deploy-all", undefined],
  ["r", undefined],
  ["", undefined],
])("%j suggests %j", (word, meant) => {
  expect(closest(word, WORDS)).toBe(meant);
});
