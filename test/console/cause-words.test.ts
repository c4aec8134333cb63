import { expect, it } from "vitest";
import { whatHappened } from "../../src/console/data/cause-words.ts";

it.each([
  ["STALE_WRENCH", "wrench", "wrench: no new sample", "No new wrench has come for too long. No new sample."],
  ["POSITION_LIMIT", "pan", "pan: past 0.5", "A joint would leave its range. For pan: past 0.5."],
  ["POSITION_LIMIT", "pan", "pan is past 0.5", "A joint would leave its range. “pan” is past 0.5."],
  ["NON_FINITE", "C6", "C6: it has a NaN", "An action is NaN or infinite. In chunk C6: it has a NaN."],
  ["EXTERNAL_STOP", null, "The external stop input is on.", "The external stop input is on."],
])("words %s of %s in sentences that keep a name's case", (code, subject, message, words) => {
  expect(whatHappened({ code, subject, message, card: null } as never)).toBe(words);
});
