import { expect, test } from "vitest";
import { play } from "../../dist/bench/fuzz/play.js";
import { TARGETS } from "../../dist/bench/fuzz/targets.js";

// The readers that face a socket, and need no file. test/interop/fuzz.test.ts has them all.
const NAMES = [
  "openpi",
  "groot",
  "openvla",
  "lerobot",
  "modalities",
  "from-runtime",
  "from-executor",
  "evidence",
];

test.each(NAMES)("%s gives a sound result or its own error, whatever it is sent", async (name) => {
  const { read, refused, faults } = await play(name, TARGETS[name], { seed: 1, cases: 600 });
  expect(faults).toEqual([]);
  expect(Math.min(read, refused)).toBeGreaterThan(0);
});
