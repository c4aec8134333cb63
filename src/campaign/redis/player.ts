import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, QueueEvents } from "bullmq";
import type { Redis } from "ioredis";
import { InputError, messageOf } from "../../errors.ts";
import { within } from "../../within.ts";
import { REINS_VERSION } from "../plan.ts";
import { type Player, type RunResult, runResultSchema } from "../run-result.ts";
import { connect, hostOf, kitKey, QUEUE, type RunJob } from "./connection.ts";

const WATCH_EVERY_MS = 1000;
const ANSWER_MS = 20_000;
const CLEAN_UP_MS = 2000;
/** What a killed campaign leaves in Redis goes after this long. */
const KEPT_S = 600;

class RedisPlayer implements Player {
  /** Enough for this many threads, over all machines. */
  readonly width = 512;
  workers = 0;
  private readonly campaign = randomUUID();
  private readonly queue: Queue<RunJob>;
  private readonly events: QueueEvents;
  /** By job id, how to give up on each run that is under way. */
  private readonly pending = new Map<string, (error: unknown) => void>();
  private readonly closed = new AbortController();

  constructor(
    private readonly redis: Redis,
    private readonly host: string,
  ) {
    this.queue = new Queue<RunJob>(QUEUE, { connection: redis });
    this.events = new QueueEvents(QUEUE, { connection: redis });
    // Each run that is under way listens.
    for (const emitter of [this.queue, this.events]) emitter.setMaxListeners(0);
    this.queue.on("error", (error) => this.giveUp(error));
    this.events.on("error", (error) => this.giveUp(error));
  }

  async start(kit: Buffer): Promise<void> {
    await this.redis.set(kitKey(this.campaign), kit, "EX", KEPT_S);
    await this.events.waitUntilReady();
    await this.checkIn();
    this.watch().catch((error) => this.giveUp(error));
  }

  play(index: number): Promise<RunResult> {
    const jobId = `${this.campaign}-${index}`;
    return new Promise<RunResult>((resolve, reject) => {
      const fail = (error: unknown): void => reject(this.explain(error));
      this.pending.set(jobId, fail);
      this.submit(jobId, index).then(resolve, fail);
    });
  }

  explain(error: unknown): InputError {
    return new InputError(
      `The campaign stopped on Redis at ${this.host}: ${messageOf(error).replace(/\.?$/, ".")} Its results are kept: mend that, and repeat the command.`,
    );
  }

  async close(): Promise<void> {
    this.closed.abort();
    this.giveUp("It was closed.");
    const removals = [...this.pending.keys()].map((jobId) => this.queue.remove(jobId));
    const cleaned = Promise.allSettled([this.redis.del(kitKey(this.campaign)), ...removals]);
    const ended = cleaned.then(() => Promise.all([this.events.close(), this.queue.close()]));
    // Redis may be gone, and what is left there expires.
    await within(ended, new AbortController(), CLEAN_UP_MS).catch(() => void this.events.disconnect());
    this.redis.disconnect();
  }

  /** A job that two workers played, because one seemed dead, still resolves once. */
  private async submit(jobId: string, index: number): Promise<RunResult> {
    const data = { reins: REINS_VERSION, campaign: this.campaign, index };
    const kept = { age: KEPT_S };
    const job = await this.queue.add("run", data, { jobId, removeOnComplete: kept, removeOnFail: kept });
    const result = runResultSchema.parse(await job.waitUntilFinished(this.events));
    await this.queue.remove(jobId);
    this.pending.delete(jobId);
    return result;
  }

  private async watch(): Promise<void> {
    for (;;) {
      await sleep(WATCH_EVERY_MS, null, { signal: this.closed.signal });
      await within(this.checkIn(), new AbortController(), ANSWER_MS);
    }
  }

  private async checkIn(): Promise<void> {
    if (!(await this.redis.expire(kitKey(this.campaign), KEPT_S))) throw new Error("Redis lost its data.");
    this.workers = await this.queue.getWorkersCount();
  }

  private giveUp(error: unknown): void {
    for (const fail of this.pending.values()) fail(error);
  }
}

/** Hands runs to the workers on a Redis. */
export async function openRedisPlayer(url: string, kit: Buffer): Promise<Player> {
  const player = new RedisPlayer(await connect(url, { reconnects: false }), hostOf(url));
  await player.start(kit).catch(async (error) => {
    await player.close();
    throw player.explain(error);
  });
  return player;
}
