import { expect, test } from "vitest";
import { CELL, edited, expectProblem, marked, refusalOf, writeCell } from "./fixture.ts";

test.each([
  ["  tool: tip", "\ttool: tip", "indented with a tab, which YAML forbids. Use spaces."],
  ["  tool: tip", "  tool: tip\n  tool: finger", 'the key "tool" appears twice'],
  ["  tool: tip", "  tool:tip", "there is no space after the colon."],
  ["  tool: tip", "  tool = tip", 'YAML has no "=".'],
  ["  tool: tip", "  tool:\u00a0tip", "has a non-breaking, wide or invisible space."],
  ["tool: tip", "tool\uff1atip", "a full-width colon"],
  ["name: bench", "name: \u201cbench\u201d", "curly quotes"],
  ["name: bench", "name: bench\u00a0", "non-breaking"],
  ["name: bench", "name: bench\u00a0# mine", "non-breaking"],
  ["[0, 0.5, 0.03]", "[0, \u22120.5, 0.03]", "a typographic minus sign"],
  ["[0.4, 0, 0.1]", "[0,4, 0]", "splits a number in this list"],
  ["[0.4, 0, 0.1]", "[estop=0.2@0,6]", "splits a number in this list"],
  ["  home:", " home:", "Line it up with the keys"],
  ["  model: arm.xml", '  model: "C:\\models\\arm.xml"', "Use / in paths"],
  ["0.03]\nworld:", "0.03\nworld:", "a closing ] is missing"],
  ["tool: tip", 'tool: "tip', "the quote that opens here is never closed."],
  ["table:", "__proto__:", "cannot be a key."],
  ["world:", "---", "a second document starts here."],
  ["version: 1", "```yaml #!\nversion: 1", "Markdown code fence"],
  ["rateHz: 500", "rateHz: !hz 500", "cells have no tags."],
  ["rateHz: 500", "rateHz: *rate", "*rate has no anchor above it."],
  ["table: { shape: plane }", "table: &t { shape: *t }", "*t is inside its own anchor."],
  ["elbow: {", "elbow: { <<: 3,", "only maps can be merged."],
  ["name: bench", 'name: "\\ud83d"', "half a character"],
])("bad YAML: %j written as %j", (from, to, wording) => expectProblem(marked(CELL, [from, to]), wording));

test.each([
  [
    "rateHz: 500",
    "rateHz: 62,5",
    'robot.rateHz: found the text "62,5", but it must be a number. Write 62.5, with',
  ],
  ["rateHz: 500", "rateHz: 1,000", "Write 1000 or 1.000, whichever you mean."],
  ["rateHz: 500", "rateHz: 1_000", "Write 1000, with no separators."],
  ["rateHz: 500", 'rateHz: "20"', "Write 20, with no quotes."],
  [
    "rateHz: 500",
    "lagMs: 10 ms",
    '"10 ms", but it must be a number. Write only the number, in milliseconds.',
  ],
  ["rateHz: 500", "rateHz: .inf", "Write a finite number."],
  ["rateHz: 500", "rateHz:", "found nothing, but it must be a number."],
  ["rateHz: 500", "rateHz: 5000", "5000 is too large. Make it at most 2000."],
  ["rateHz: 500", "calibrationEpoch: 1.5", "found 1.5, but it must be a whole number."],
  ["rateHz: 500", "hasWrench: yes", 'found the text "yes", but it must be true or false. Write true'],
  ["name: bench", "name: 7", "found 7, but it must be text. Put it in quotes."],
  ["[0, 0.5, 0.03]", "0 0.5 0.03", "but it must be a list. Write it in brackets"],
  ["[0, 0.5, 0.03]", "[0, \u22125e-1, 0.03]", "robot.home[1]: found the text"],
  ["velocity: 2,", "velocity: 0,", "0 is too small. Make it more than 0."],
  ["velocity: 2,", "velocity: 1,5,", "a comma has made 5 a key."],
  ["[0.4, 0, 0.1]", "[0,4,0,0.1]", "found a list of 4 items. Give 3, with points as decimal marks."],
  ["shape: plane", "shape: Plain", 'table.shape: "Plain" is not one of the choices. Use one of: plane, box,'],
  ["shape: sphere", "shape: spere", 'Did you mean "sphere"?'],
  ["{ shape: plane }", "{}", "table.shape: this key is missing. Add it, with one of: plane, box"],
  [
    "world:",
    "chunks: { merge: blended } #!\nworld:",
    'chunks.merge: "blended" is not one of the choices. Did you mean "blend"?',
  ],
  ["table:", "my table:", '"my table" cannot be a name. A name starts with a letter'],
  [", jerk: 500 }", " }", "robot.joints.shoulder.jerk: this key is missing. Add it, with a number."],
  [
    "version: 1",
    "version: 2 #!\nnovelty: 1",
    "the file has format 2, and this Reins reads format 1. Upgrade",
  ],
  ["version: 1", 'version: "1"', 'found the text "1", but it must be 1.'],
])("a wrong value: %j written as %j", (from, to, wording) =>
  expectProblem(marked(CELL, [from, to]), wording),
);

test.each([
  ["velocity: 2,", "velocty: 2,", 'unknown key "velocty". Did you mean "velocity"?'],
  ["velocity: 2,", "velocity:2,", '"velocity:2" has no space after its colon.'],
  ["tool: tip", "Tool: tip", 'Did you mean "tool"?'],
  ["rateHz: 500", "rate_hz: 500", 'Did you mean "rateHz"?'],
  ["rateHz: 500", "lag: 20", 'Did you mean "lagMs"? It is in milliseconds.'],
  ["radiusM: 0.1", "radius_mm: 100", 'Did you mean "radiusM"? It is in metres.'],
  ["rateHz: 500", "clearanceM: 0.1", '"clearanceM" does not belong here. Move it to world.'],
  ["rateHz: 500", "velocity: 1", "Move it to robot.joints.NAME."],
  ["rateHz: 500", "recovery: {}", "Move it to the top level."],
  ["shape: plane", "shape: plane, radiusM: 1", "Remove it, or use one of: shape, atM, rpyRad, keepOut."],
  ["rateHz: 500", "colour: red", 'unknown key "colour". Remove it, or use one of: model, tool,'],
])("a wrong key: %j written as %j", (from, to, wording) => expectProblem(marked(CELL, [from, to]), wording));

test("a mistake that is merged in is placed at its anchor", async () => {
  const text = edited(
    CELL,
    ["shoulder: { velocity: 2", "shoulder: &arm { velocity: -2"],
    ["elbow: { velocity: 2,", "elbow: { <<: *arm,"],
  );
  expect(await refusalOf(writeCell(text))).toEqual([
    "cell.yaml:8:32: robot.joints.shoulder.velocity: -2 is too small. Make it more than 0. The same goes for robot.joints.elbow.velocity.",
  ]);
});

test("problems come in the file's order, ten at most", async () => {
  const junk = Array.from({ length: 12 }, (_, index) => `junk${index}: 1\n`).join("");
  const lines = await refusalOf(writeCell(edited(CELL, ["500", "fast"]) + junk));
  expect(lines).toHaveLength(11);
  expect(lines[0]).toMatch(/^cell.yaml:6:11: robot.rateHz: /);
  expect(lines[1]).toMatch(/^cell.yaml:21:1: junk0: /);
  expect(lines[10]).toBe("… and more. Fix these first.");
});

const tenfold = (level: number): string =>
  `k${level + 1}: &a${level + 1} [${Array(10).fill(`*a${level}`)}]\n`;

test.each([
  ["empty", "# Nothing yet.\n", "cell.yaml:1:1: the file is empty."],
  ["a list", "- 1\n", "found a list of 1 item, not a cell."],
  ["UTF-16", Buffer.from(`\ufeff${CELL}`, "utf16le"), "not UTF-8 text. Save it as UTF-8."],
  ["too large", CELL + "#".repeat(300_000), "and a cell may have 256 KiB."],
  ["too deep", `a: ${"[".repeat(40)}${"]".repeat(40)}`, "nested more than 32 levels"],
  ["too deep to parse", `a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, "nested more than 32 levels"],
  ["too full of aliases", `a: &a 1\nb: [${Array(1001).fill("*a")}]`, "more than 1000 aliases"],
  [
    "too large once expanded",
    `k: &a0 1\n${[0, 1, 2, 3, 4, 5, 6, 7, 8].map(tenfold).join("")}`,
    "more than 100000 values",
  ],
])("a file that is %s is refused in one line", async (_, content, wording) => {
  expect(await refusalOf(writeCell(content))).toEqual([expect.stringContaining(wording)]);
});
