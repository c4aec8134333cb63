import { makeKit } from "../../src/campaign/make-kit.ts";
import { checkCampaignOptions } from "../../src/campaign/options.ts";
import { storyOf } from "../../src/campaign/story-of.ts";
import { runCampaign, runStory } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { atLeast, newFolder } from "../measure.ts";

/** Each thread compiles the code for itself, on whichever core is free. */
const WARM_UP_RUNS_A_THREAD = 30;
const TIMED_RUNS = 80;
const JUDGED_RUNS = 5;

/** Timed after the threads have warmed up, and before any runs dry. */
async function runsPerSecond(jobs: number): Promise<number> {
  const warmUpRuns = jobs * WARM_UP_RUNS_A_THREAD;
  const doneAtMs: number[] = [];
  const { passed } = await runCampaign({
    runs: warmUpRuns + TIMED_RUNS + 2,
    randomFaults: 0,
    jobs,
    out: newFolder(),
    onProgress: ({ done }) => {
      doneAtMs[done] ??= performance.now();
    },
  });
  if (!passed) throw new Error("A run of the campaign failed.");
  return (1000 * TIMED_RUNS) / (doneAtMs[warmUpRuns + TIMED_RUNS] - doneAtMs[warmUpRuns]);
}

const [one, two] = [await runsPerSecond(1), await runsPerSecond(2)];
// A campaign audits each run but keeps no record, so its first runs are played again with one.
const kit = await makeKit(checkCampaignOptions({ runs: JUDGED_RUNS, randomFaults: 0 }));
for (let index = 0; index < JUDGED_RUNS; index++) {
  const record = newFolder();
  await runStory(storyOf(kit, index), { record });
  await judge(record);
}
const detail = `audited insert runs a second: ${one.toFixed(2)} on one thread, ${two.toFixed(2)} on two`;
console.log(JSON.stringify([atLeast("campaign: two workers over one", two / one, 1.8, detail)]));
