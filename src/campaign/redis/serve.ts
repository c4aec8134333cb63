import { once } from "node:events";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { within } from "../../within.ts";
import { REINS_VERSION } from "../plan.ts";
import { openPool, type SharedKit, share } from "../pool.ts";
import type { RunResult } from "../run-result.ts";
import type { CampaignWorkerOptions } from "../worker.ts";
import { connect, hostOf, jobSchema, kitKey, QUEUE, type RunJob } from "./connection.ts";

/** Runs are on other threads, so only a dead worker lets its lock go. Another then plays its runs. */
const RECOVERY = { lockDuration: 5000, stalledInterval: 2000, maxStalledCount: 5 };
const LAST_RUNS_MS = 10_000;

/** Fetches a campaign's kit once, and keeps the latest. */
function kitFetcher(redis: Redis): (campaign: string) => Promise<SharedKit> {
  let last: { readonly campaign: string; readonly kit: SharedKit } | null = null;
  return async (campaign) => {
    if (last?.campaign === campaign) return last.kit;
    const packed = await redis.getBuffer(kitKey(campaign));
    if (!packed) throw new Error("A run's campaign has ended, or Redis lost its data.");
    last = { campaign, kit: share(packed) };
    return last.kit;
  };
}

function checkVersion({ reins }: RunJob): void {
  if (reins === REINS_VERSION) return;
  throw new Error(
    `A worker with Reins ${REINS_VERSION} refused a run of Reins ${reins}. Install the same version on every machine.`,
  );
}

export async function serve(options: CampaignWorkerOptions & { readonly jobs: number }): Promise<number> {
  const { redis: url, jobs, signal = new AbortController().signal, onReady, onResult, onProblem } = options;
  const redis = await connect(url, { reconnects: true });
  const pool = await openPool(jobs);
  const fetchKit = kitFetcher(redis);
  let played = 0;
  const play = async ({ data }: Job<RunJob>): Promise<RunResult> => {
    checkVersion(data);
    const { campaign, index } = jobSchema.parse(data);
    const result = await pool.play({ ...(await fetchKit(campaign)), index });
    played++;
    onResult?.(result);
    return result;
  };
  const worker = new Worker(QUEUE, play, { connection: redis, concurrency: jobs, ...RECOVERY });
  worker.on("error", ({ message }) => onProblem?.(message));
  worker.on("failed", (_, { message }) => onProblem?.(message));
  try {
    onReady?.({ host: hostOf(url), jobs });
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    // With Redis gone, the last results cannot be handed in.
    await within(worker.close(), new AbortController(), LAST_RUNS_MS).catch(() => void worker.disconnect());
    redis.disconnect();
    await pool.close();
  }
  return played;
}
