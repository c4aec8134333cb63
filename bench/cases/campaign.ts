import { runCampaign } from "../../src/index.ts";
import { atLeast, newFolder } from "../measure.ts";

const WARM_UP_RUNS = 12;
const TIMED_RUNS = 60;

/** Both counts time the same runs, after the threads have warmed up and before any runs dry. */
async function runsPerSecond(jobs: number): Promise<number> {
  const doneAtMs: number[] = [];
  await runCampaign({
    runs: WARM_UP_RUNS + TIMED_RUNS + 2,
    randomFaults: 0,
    jobs,
    out: newFolder(),
    onProgress: ({ done }) => {
      doneAtMs[done] ??= performance.now();
    },
  });
  return (1000 * TIMED_RUNS) / (doneAtMs[WARM_UP_RUNS + TIMED_RUNS] - doneAtMs[WARM_UP_RUNS]);
}

const [one, two] = [await runsPerSecond(1), await runsPerSecond(2)];
const detail = `audited insert runs a second: ${one.toFixed(2)} on one thread, ${two.toFixed(2)} on two`;
console.log(JSON.stringify([atLeast("campaign: two workers over one", two / one, 1.8, detail)]));
