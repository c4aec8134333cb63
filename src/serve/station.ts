import type { WebSocket } from "ws";
import { Pacer } from "../runtime/pace.ts";
import type { Player } from "./player.ts";
import { Translator } from "./translator.ts";
import { Visit } from "./visit.ts";

/** The executor's own loop. It outlives its runtimes, and sleeps while nothing needs to be played. */
export class Station {
  private readonly translator: Translator;
  private readonly pacer: Pacer;
  private visit: Visit | null = null;
  private isClosing = false;
  private wake = (): void => undefined;

  constructor(private readonly player: Player) {
    this.translator = new Translator(player);
    this.pacer = new Pacer(1000 / player.cell.robot.rateHz);
  }

  admit(socket: WebSocket): void {
    this.visit?.end();
    this.visit = new Visit(socket, this.player, this.translator, () => this.wake());
    if (this.isClosing) this.close();
    this.wake();
  }

  close(): void {
    this.isClosing = true;
    this.visit?.end("Its executor was shut down.");
    this.wake();
  }

  /** Resolves after `close`, once the robot is at rest. */
  async run(): Promise<void> {
    const { player } = this;
    while (!(this.isClosing && player.isSettled)) {
      if (this.visit?.stage === "arrived" && player.isSettled) this.visit.greet();
      if (this.visit?.stage === "running" || !player.isSettled || player.mustBeHeld) await this.period();
      else
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
    }
  }

  private async period(): Promise<void> {
    await this.pacer.next();
    const { player, visit } = this;
    const { nowMs } = player;
    const reading = player.read(nowMs);
    player.play(visit?.stage === "running" ? await visit.exchange(reading, nowMs) : null);
  }
}
