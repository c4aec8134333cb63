import { mkdtempSync, rmdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { counted, wholeNumber } from "../measure.ts";
import { type Outcome, type Plan, planOf, playRound } from "./round.ts";

// Seeded rounds of killing or freezing one component of a bring-up. The folder of a round that fails is kept.

const { values } = parseArgs({
  options: {
    rounds: { type: "string", default: "100" },
    seed: { type: "string", default: "0" },
    lanes: { type: "string", default: "3" },
  },
});

const [rounds, seed, lanes] = [
  wholeNumber(values, "rounds", 1),
  wholeNumber(values, "seed", 0),
  wholeNumber(values, "lanes", 1),
];
const root = mkdtempSync(join(tmpdir(), "reins-upsets-"));
const played: (Plan & Outcome & { folder: string })[] = [];
const kindOf = ({ victim, frozenForMs }: Plan): string =>
  `${victim} ${frozenForMs === null ? "killed" : "frozen"}`;
let begun = 0;

async function lane(): Promise<void> {
  while (begun < rounds) {
    const round = ++begun;
    const [plan, folder] = [planOf(seed, round), join(root, String(round))];
    const outcome = await playRound(folder, plan);
    played.push({ ...plan, ...outcome, folder });
    console.error(`Round ${round}, ${kindOf(plan)}: ${outcome.faults.join(" ") || "held"}`);
    if (outcome.faults.length === 0) rmSync(folder, { recursive: true });
  }
}

await Promise.all(Array.from({ length: Math.min(lanes, rounds) }, lane));
const failed = played.filter(({ faults }) => faults.length > 0);
if (failed.length === 0) rmdirSync(root);
const report = {
  rounds,
  seed,
  upsets: counted(played.map(kindOf).sort()),
  afterActivation: played.filter(({ wasActive }) => wasActive).length,
  resumedByPerson: played.filter(({ permits }) => permits > 1).length,
  failed,
  tookS: Math.round(performance.now() / 1000),
};
console.log(JSON.stringify(report, null, 2));
process.exitCode = failed.length === 0 ? 0 : 1;
