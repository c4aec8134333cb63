import { parseArgs } from "node:util";
import { wholeNumber } from "../measure.ts";
import { Fuzzer } from "./fuzz.ts";
import { TARGETS } from "./targets.ts";

// Gives every reader mutations of valid samples. Each must give a sound result, or an error of its own.

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    cases: { type: "string", default: "10000" },
    seed: { type: "string", default: "0" },
    from: { type: "string", default: "0" },
  },
});
const course = {
  cases: wholeNumber(values, "cases", 1),
  seed: wholeNumber(values, "seed", 0),
  from: wholeNumber(values, "from", 0),
};
const known = Object.keys(TARGETS);
if (!positionals.every((name) => known.includes(name))) {
  console.error(`There is no such reader. Name some of: ${known.join(", ")}.`);
  process.exit(2);
}

const fuzzer = new Fuzzer();
for (const name of positionals.length > 0 ? positionals : known) {
  const { read, refused, faults } = await fuzzer.run(name, course);
  console.log(`${name}: ${read} read, ${refused} refused, ${faults.length} faults`);
  const kinds = new Map(faults.map((fault) => [fault.replace(/\d+/g, ""), fault]));
  for (const fault of kinds.values()) console.log(`  ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
fuzzer.close();
