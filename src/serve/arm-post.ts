import type { ExecutorCommand } from "../../actors/executor/drive.ts";
import type { RobotReading } from "../../actors/ports.ts";
import type { Command, Hello, Start, State } from "../remote/messages.ts";
import type { Player } from "./player.ts";
import type { Post } from "./post.ts";
import { Translator } from "./translator.ts";

export class ArmPost implements Post {
  readonly device: string;
  basePort: number | null = null;
  private readonly translator: Translator;
  private reading: RobotReading | null = null;
  private readAtMs = 0;
  private command: ExecutorCommand | null = null;

  constructor(private readonly player: Player) {
    this.translator = new Translator(player);
    this.device = player.device;
  }

  get isSimulated(): boolean {
    return this.player.robot.simulated === true;
  }

  get isSettled(): boolean {
    return this.player.isSettled;
  }

  get mustBeHeld(): boolean {
    return this.player.mustBeHeld;
  }

  get mayPause(): boolean {
    return this.player.executor.atRest && this.player.kind === "position";
  }

  hello(): Hello {
    return { ...this.translator.hello(), basePort: this.basePort };
  }

  begin(start: Start): void {
    this.translator.agreeTo(start);
    this.player.begin(start.leaseTtlMs);
  }

  read(nowMs: number): void {
    this.reading = this.player.read(nowMs);
    this.readAtMs = nowMs;
  }

  state(step: number): State {
    return this.translator.state(step, this.reading, this.readAtMs);
  }

  view(tick: number): State {
    return this.translator.view(tick, this.reading, this.readAtMs);
  }

  hear(command: Command): void {
    this.command = this.translator.command(command);
  }

  play(): void {
    const { command } = this;
    this.command = null;
    this.player.play(command);
  }

  abandon(): void {
    this.command = null;
    this.player.executor.abandon();
  }

  resetScene(episode: number): void | Promise<void> {
    // On hardware a reset could move something with no lease.
    if (this.isSimulated) return this.player.robot.resetScene?.(episode);
  }
}
