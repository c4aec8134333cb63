import type { WebSocket } from "ws";
import { messageOf } from "../errors.ts";
import {
  decodeFromRuntime,
  encode,
  type FromExecutor,
  type FromRuntime,
  type Start,
} from "../remote/messages.ts";
import type { Post } from "./post.ts";
import type { StationClock } from "./station-clock.ts";

/** One runtime's connection, from the greeting to its end. */
export class Visit {
  stage: "arrived" | "greeted" | "running" | "over" = "arrived";
  private step = -1;
  private maxLateMs = 0;
  private isLate = false;
  /** Set while the newest state has no answer. */
  private answer: ((isLate?: boolean) => void) | null = null;

  constructor(
    private readonly socket: WebSocket,
    private readonly post: Post,
    private readonly clock: StationClock,
    private readonly onStart: () => void,
  ) {
    socket.on("message", (bytes: Buffer, isBinary) => {
      if (this.stage === "over") return;
      try {
        if (!isBinary) throw new Error("A message is malformed: it is text.");
        this.hear(decodeFromRuntime(bytes));
      } catch (error) {
        this.end(messageOf(error));
      }
    });
    socket.on("close", () => this.end());
  }

  greet(): void {
    this.stage = "greeted";
    this.send({ ...this.post.hello(), virtualClock: this.clock.isVirtual });
  }

  /** Sends a state. Resolves once the post has its command, or is to play its stop. */
  exchange(): Promise<void> {
    try {
      this.send(this.post.state(++this.step));
    } catch (error) {
      this.end(`${this.post.device}: its reading cannot be sent: ${messageOf(error)}`);
      return Promise.resolve();
    }
    return new Promise((resolve) => {
      const answer = (isLate = false): void => {
        if (this.answer !== answer) return;
        clearTimeout(timer);
        this.answer = null;
        this.isLate = isLate;
        resolve();
      };
      // If this process was the one that stalled, its socket must get a turn first.
      const giveUp = (): unknown => setImmediate(answer, true);
      const timer = this.clock.isVirtual ? undefined : setTimeout(giveUp, this.patienceMs());
      this.answer = answer;
    });
  }

  end(message?: string): void {
    if (this.stage === "over") return;
    if (this.stage === "running") this.post.abandon();
    this.stage = "over";
    if (message) this.send({ type: "error", message });
    this.socket.close();
    this.answer?.();
  }

  /** Once the stop has begun, it gets a step in every period. */
  private patienceMs(): number {
    return !this.isLate || this.post.mayPause ? this.maxLateMs : this.clock.periodMs;
  }

  private send(message: FromExecutor): void {
    this.socket.send(encode(message));
  }

  private hear(message: FromRuntime): void {
    if (this.stage !== (message.type === "start" ? "greeted" : "running"))
      throw new Error(`A \`${message.type}\` came out of turn.`);
    if (message.type === "start") this.start(message);
    else if (message.type === "reset") void this.reset(message.episode);
    else if (message.type === "navigate" || message.type === "cancel")
      throw new Error(`${this.post.device} takes no goals.`);
    else if (message.step === this.step && this.answer) {
      if (message.type === "command") this.post.hear(message);
      this.answer();
    }
  }

  private start(start: Start): void {
    const { post } = this;
    post.begin(start);
    this.maxLateMs = post.isSimulated ? start.leaseTtlMs : start.maxLateMs;
    this.stage = "running";
    this.onStart();
  }

  private async reset(episode: number): Promise<void> {
    try {
      await this.post.resetScene?.(episode);
      this.send({ type: "resetDone" });
    } catch (error) {
      this.end(`${this.post.device}: resetScene failed: ${messageOf(error)}`);
    }
  }
}
