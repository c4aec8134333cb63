import { join } from "node:path";
import { judge } from "../judge.ts";
import { atMost, median, newFolder, node } from "../measure.ts";

// From `import "reins"` to the first command for a host's robot, against the import of the three libraries that the
// core stands on. Each is a fresh process, without Node's own start. Rounds alternate.

const ROUNDS = 9;
const HOST = join(import.meta.dirname, "../first-tick.js");
const IMPORTS = ["xstate", "rxjs", "zod"].map((name) => `import(${JSON.stringify(name)})`);
const FLOOR = `const startMs = performance.now(); await Promise.all([${IMPORTS}]); console.log(performance.now() - startMs)`;

const [floors, ours]: [number[], number[][]] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  floors.push(Number((await node("--input-type=module", "--eval", FLOOR)).stdout));
  ours.push(JSON.parse((await node(HOST)).stdout));
}
const record = newFolder();
await node(HOST, record);
await judge(record);

const floorMs = median(floors);
const [importMs, cellMs, tickMs] = [0, 1, 2].map((stage) => median(ours.map((stages) => stages[stage])));
const detail = `${tickMs.toFixed(0)} ms against ${floorMs.toFixed(0)} ms. The import takes ${importMs.toFixed(0)} ms, and \`loadCell\` ${(cellMs - importMs).toFixed(0)} ms.`;
console.log(
  JSON.stringify([
    atMost("import to first tick / importing xstate, rxjs and zod", tickMs / floorMs, 2, detail),
  ]),
);
