import type { WebSocket } from "ws";
import type { ExecutorCommand } from "../../actors/executor/drive.ts";
import type { RobotReading } from "../../actors/ports.ts";
import { messageOf } from "../errors.ts";
import {
  decodeFromRuntime,
  encode,
  type FromExecutor,
  type FromRuntime,
  type Start,
} from "../remote/messages.ts";
import type { Player } from "./player.ts";
import type { Translator } from "./translator.ts";

/** One runtime's connection, from the greeting to its end. */
export class Visit {
  stage: "arrived" | "greeted" | "running" | "over" = "arrived";
  private step = -1;
  private maxLateMs = 0;
  private isLate = false;
  /** Set while the newest state has no answer. */
  private answer: ((command: ExecutorCommand | null, isLate?: boolean) => void) | null = null;

  constructor(
    private readonly socket: WebSocket,
    private readonly player: Player,
    private readonly translator: Translator,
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
    this.send(this.translator.hello());
  }

  /** Sends a state, and resolves to its command, or to null if the executor is to play its stop. */
  exchange(reading: RobotReading | null, nowMs: number): Promise<ExecutorCommand | null> | null {
    try {
      this.send(this.translator.state(++this.step, reading, nowMs));
    } catch (error) {
      this.end(`${this.player.device}: its reading cannot be sent: ${messageOf(error)}`);
      return null;
    }
    return new Promise((resolve) => {
      const answer = (command: ExecutorCommand | null, isLate = false): void => {
        if (this.answer !== answer) return;
        clearTimeout(timer);
        this.answer = null;
        this.isLate = isLate;
        resolve(command);
      };
      // If this process was the one that stalled, its socket must get a turn first.
      const timer = setTimeout(() => setImmediate(answer, null, true), this.patienceMs());
      this.answer = answer;
    });
  }

  end(message?: string): void {
    if (this.stage === "over") return;
    if (this.stage === "running") this.player.executor.abandon();
    this.stage = "over";
    if (message) this.send({ type: "error", message });
    this.socket.close();
    this.answer?.(null);
  }

  /** Once the stop has begun, it gets a step in every period. */
  private patienceMs(): number {
    const { executor, kind, cell } = this.player;
    const mayPause = !this.isLate || (executor.atRest && kind === "position");
    return mayPause ? this.maxLateMs : 1000 / cell.robot.rateHz;
  }

  private send(message: FromExecutor): void {
    this.socket.send(encode(message));
  }

  private hear(message: FromRuntime): void {
    if (this.stage !== (message.type === "start" ? "greeted" : "running"))
      throw new Error(`A \`${message.type}\` came out of turn.`);
    if (message.type === "start") this.start(message);
    else if (message.type === "reset") void this.reset(message.episode);
    else if (message.step === this.step)
      this.answer?.(message.type === "wait" ? null : this.translator.command(message));
  }

  private start(start: Start): void {
    const { player } = this;
    this.translator.agreeTo(start);
    player.begin(start.leaseTtlMs);
    this.maxLateMs = player.robot.simulated === true ? start.leaseTtlMs : start.maxLateMs;
    this.stage = "running";
    this.onStart();
  }

  private async reset(episode: number): Promise<void> {
    const { robot, device } = this.player;
    try {
      // On hardware a reset could move something with no lease.
      if (robot.simulated === true) await robot.resetScene?.(episode);
      this.send({ type: "resetDone" });
    } catch (error) {
      this.end(`${device}: resetScene failed: ${messageOf(error)}`);
    }
  }
}
