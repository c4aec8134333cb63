import { setImmediate as nextTurn } from "node:timers/promises";
import type { WebSocket } from "ws";
import { Pacer } from "../runtime/pace.ts";
import type { Lookout } from "./lookout.ts";
import type { Post } from "./post.ts";
import type { StationClock } from "./station-clock.ts";
import { Visit } from "./visit.ts";

/** How often those who only watch are shown a state. */
const SHOW_EVERY_MS = 20;

/**
 * The loop of one robot's executors. It outlives its runtimes, and sleeps while nothing needs to be played.
 * They share the robot and its periods, and nothing else: each has its own connection and its own watchdog.
 */
export class Station {
  private readonly pacer: Pacer;
  private readonly visits = new Map<Post, Visit>();
  /** The answers that this period waits for. Null between periods. */
  private awaited: Promise<void>[] | null = null;
  private readonly lookouts: Lookout[] = [];
  /** Counts the reads. */
  private tick = 0;
  private showAtMs = 0;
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

  showTo(lookout: Lookout): void {
    this.lookouts.push(lookout);
  }

  admitReader(lookout: Lookout, socket: WebSocket): void {
    lookout.admit(socket);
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
      else await this.idle();
    }
  }

  /** With nothing to play, the robot is only read, and only while it is watched. */
  private async idle(): Promise<void> {
    const isWatched = this.lookouts.some((lookout) => lookout.isWatched);
    if (isWatched) this.read();
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      if (isWatched) timer = setTimeout(resolve, SHOW_EVERY_MS + 1);
    });
    clearTimeout(timer);
  }

  private read(): void {
    const nowMs = this.clock.nowMs();
    for (const post of this.posts) post.read(nowMs);
    this.tick++;
    if (performance.now() < this.showAtMs) return;
    this.showAtMs = performance.now() + SHOW_EVERY_MS;
    for (const lookout of this.lookouts) lookout.show(this.tick);
  }

  private isRunning(post: Post): boolean {
    return this.visits.get(post)?.stage === "running";
  }

  private async period(): Promise<void> {
    const { posts, clock } = this;
    if (!clock.isVirtual) await this.pacer.next();
    else if (!posts.some((post) => this.isRunning(post))) await nextTurn();
    this.read();
    this.awaited = posts.flatMap((post) =>
      this.isRunning(post) ? (this.visits.get(post)?.exchange() ?? []) : [],
    );
    for (const answer of this.awaited) await answer;
    this.awaited = null;
    for (const post of posts) post.play();
    clock.endPeriod();
  }
}
