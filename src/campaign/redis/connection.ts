import { Redis } from "ioredis";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.ts";
import { within } from "../../within.ts";

export const QUEUE = "reins-runs";
const CONNECT_MS = 4000;
const RECONNECT_MS = 1000;

export const jobSchema = z.object({ reins: z.string(), campaign: z.uuid(), index: z.int().nonnegative() });
export type RunJob = z.output<typeof jobSchema>;

/** Where a campaign's plan, cells and model files are kept for its workers. */
export function kitKey(campaign: string): string {
  return `reins:kit:${campaign}`;
}

/** The only part of the URL that is ever shown. */
export function hostOf(url: string): string {
  const parsed = URL.parse(url);
  if (parsed?.host && /^rediss?:$/.test(parsed.protocol) && /^\/?\d*$/.test(parsed.pathname) && !parsed.hash)
    return parsed.host;
  throw new InputError(
    "The Redis URL is malformed. Write it as redis://[:PASSWORD@]HOST[:PORT][/DB] or rediss://…, with the password percent-encoded.",
  );
}

/** @throws InputError within seconds if Redis is not there, or refuses. */
export async function connect(url: string, { reconnects }: { reconnects: boolean }): Promise<Redis> {
  const host = hostOf(url);
  let problem: unknown = null;
  let wasReady = false;
  let redis: Redis | undefined;
  try {
    redis = new Redis(url, {
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: () => (reconnects && wasReady ? RECONNECT_MS : null),
    });
    redis.on("error", (error) => {
      problem ??= error.message || Reflect.get(error, "code");
    });
    await within(redis.connect(), new AbortController(), CONNECT_MS);
    wasReady = true;
    return redis;
  } catch (error) {
    redis?.disconnect();
    throw new InputError(
      `Redis at ${host} cannot be used (${messageOf(problem ?? error)}). Start redis-server there, or check the URL and its password.`,
    );
  }
}
