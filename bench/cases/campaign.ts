import { runCampaign } from "../../src/index.ts";
import { atLeast, newFolder } from "../measure.ts";

/** Each thread compiles the code for itself, on whichever core is free. */
const WARM_UP_RUNS_A_THREAD = 30;
const TIMED_RUNS = 80;

/** Timed after the threads have warmed up, and before any runs dry. */
async function runsPerSecond(jobs: number): Promise<number> {
  const warmUpRuns = jobs * WARM_UP_RUNS_A_THREAD;
  const doneAtMs: number[] = [];
  await runCampaign({
    runs: warmUpRuns + TIMED_RUNS + 2,
    randomFaults: 0,
    jobs,
    out: newFolder(),
    onProgress: ({ done }) => {
      doneAtMs[done] ??= performance.now();
    },
  });
  return (1000 * TIMED_RUNS) / (doneAtMs[warmUpRuns + TIMED_RUNS] - doneAtMs[warmUpRuns]);
}

const [one, two] = [await runsPerSecond(1), await runsPerSecond(2)];
const detail = `audited insert runs a second: ${one.toFixed(2)} on one thread, ${two.toFixed(2)} on two`;
console.log(JSON.stringify([atLeast("campaign: two workers over one", two / one, 1.8, detail)]));
