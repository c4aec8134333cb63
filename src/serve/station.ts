import { setImmediate as nextTurn } from "node:timers/promises";
import type { WebSocket } from "ws";
import { Pacer } from "../runtime/pace.ts";
import type { Post } from "./post.ts";
import type { StationClock } from "./station-clock.ts";
import { Visit } from "./visit.ts";

/**
 * The loop of one robot's executors. It outlives its runtimes, and sleeps while nothing needs to be played.
 * They share the robot and its periods, and nothing else: each has its own connection and its own watchdog.
 */
export class Station {
  private readonly pacer: Pacer;
  private readonly visits = new Map<Post, Visit>();
  /** The answers that this period waits for. Null between periods. */
  private awaited: Promise<void>[] | null = null;
  private isClosing = false;
  private wake = (): void => undefined;

  /** `posts` are read, and then played, in this order. */
  constructor(
    private readonly posts: readonly Post[],
    private readonly clock: StationClock,
  ) {
    this.pacer = new Pacer(clock.periodMs);
  }

  admit(post: Post, socket: WebSocket): void {
    this.visits.get(post)?.end();
    const visit: Visit = new Visit(socket, post, this.clock, () => {
      // A runtime ticks only once it has a state from each executor, so one that starts second joins this period.
      this.awaited?.push(visit.exchange());
      this.wake();
    });
    this.visits.set(post, visit);
    if (this.isClosing) this.close();
    this.wake();
  }

  close(): void {
    this.isClosing = true;
    for (const visit of this.visits.values()) visit.end("Its executor was shut down.");
    this.wake();
  }

  /** Resolves after `close`, once the robot is at rest. */
  async run(): Promise<void> {
    const { posts, visits } = this;
    while (!(this.isClosing && posts.every(({ isSettled }) => isSettled))) {
      for (const [post, visit] of visits) if (visit.stage === "arrived" && post.isSettled) visit.greet();
      if (posts.some((post) => this.isRunning(post) || !post.isSettled || post.mustBeHeld))
        await this.period();
      else
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
    }
  }

  private isRunning(post: Post): boolean {
    return this.visits.get(post)?.stage === "running";
  }

  private async period(): Promise<void> {
    const { posts, clock } = this;
    if (!clock.isVirtual) await this.pacer.next();
    else if (!posts.some((post) => this.isRunning(post))) await nextTurn();
    const nowMs = clock.nowMs();
    for (const post of posts) post.read(nowMs);
    this.awaited = posts.flatMap((post) =>
      this.isRunning(post) ? (this.visits.get(post)?.exchange() ?? []) : [],
    );
    for (const answer of this.awaited) await answer;
    this.awaited = null;
    for (const post of posts) post.play();
    clock.endPeriod();
  }
}
