import { afterAll, expect, test } from "vitest";
import { Fuzzer } from "../../dist/bench/fuzz/fuzz.js";
import { TARGETS } from "../../dist/bench/fuzz/targets.js";

const fuzzer = new Fuzzer();
afterAll(() => fuzzer.close());

test.each(Object.keys(TARGETS))(
  "%s gives a sound result or its own error, whatever it is given",
  async (name) => {
    const { read, refused, faults } = await fuzzer.run(name, { seed: 0, cases: 1200 });
    expect(faults).toEqual([]);
    // Mutations that all fail at the first byte, or all change nothing, would show nothing.
    expect(Math.min(read, refused)).toBeGreaterThan(0);
  },
);
