import { z } from "zod";
import { jobsSchema, parseOptions } from "./options.ts";
import type { RunResult } from "./run-result.ts";

export interface CampaignWorkerOptions {
  /** A `redis://` URL. */
  readonly redis: string;
  /** Threads. By default one a core. */
  readonly jobs?: number;
  /** Aborting finishes the runs that are under way. */
  readonly signal?: AbortSignal;
  readonly onReady?: (worker: { readonly host: string; readonly jobs: number }) => void;
  readonly onResult?: (result: RunResult) => void;
  /** A refused job or a lost connection. The worker goes on. */
  readonly onProblem?: (message: string) => void;
}

const listener = z.function().optional();
const optionsSchema = z.object({
  redis: z.string(),
  jobs: jobsSchema,
  signal: z.instanceof(AbortSignal).optional(),
  onReady: listener,
  onResult: listener,
  onProblem: listener,
});

/**
 * Plays the runs of any campaign on a Redis until it is aborted, and resolves to how many it played.
 * @throws InputError if Redis is out of reach at the start.
 */
export async function runCampaignWorker(options: CampaignWorkerOptions): Promise<number> {
  const { jobs } = parseOptions(optionsSchema, options);
  const { serve } = await import("./redis/serve.ts");
  return serve({ ...options, jobs });
}
