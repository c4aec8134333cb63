import type {
  CommandPacket,
  EpisodePacket,
  InputPacket,
  ReasonPacket,
  StatePacket,
} from "../../../actors/packets.ts";
import { CommandHash } from "../../record/command-hash.ts";
import type { Summary } from "../../runtime/summary.ts";
import type { Case, Check } from "../check.ts";

/** P8: every tick is there with its one command, and the summary is of these very packets. */
export class Completeness implements Check {
  private readonly hash = new CommandHash();
  private readonly reasons = new Map<string, number>();
  private cycle = -1;
  private t = -Infinity;
  private commandCycle = -1;
  private commandsAreDue = false;
  private commands = 0;
  private episodes = 0;
  private wasLost = false;

  constructor(private readonly given: Case) {}

  state({ cycle, t, valid }: StatePacket): void {
    const { ledger, header } = this.given;
    this.closeTick();
    if (cycle !== this.cycle + 1) ledger.broke("P8", `Tick ${cycle} follows tick ${this.cycle}.`);
    if (!(t >= this.t)) ledger.broke("P8", `Time goes back from ${this.t} to ${t} ms.`);
    this.cycle = cycle;
    this.t = t;
    this.commandsAreDue ||= valid && !header.receiveOnly;
  }

  command(command: CommandPacket): void {
    const { cycle, t, sent } = command;
    const { ledger } = this.given;
    if (cycle === this.commandCycle) ledger.broke("P8", `Tick ${cycle} has two commands.`);
    else if (cycle !== this.cycle || t !== this.t)
      ledger.broke("P8", `Command ${cycle} has no state of its tick.`);
    this.commandCycle = cycle;
    this.commands++;
    if (sent) this.hash.add(command);
  }

  input({ input }: InputPacket): void {
    this.wasLost ||= input.type === "watchdog" && input.code === "LOG_LOST";
  }

  reason({ code }: ReasonPacket): void {
    this.reasons.set(code, (this.reasons.get(code) ?? 0) + 1);
  }

  episode({ number, verdict }: EpisodePacket): void {
    this.episodes++;
    if (this.wasLost && verdict === "success")
      this.given.ledger.broke("P8", `Episode ${number} is a success after LOG_LOST.`);
  }

  finish({ commandHash, outcome, reasons, figures, episodes, cellHash }: Summary): void {
    const { ledger, cell } = this.given;
    this.closeTick();
    this.expect("command hash", commandHash, this.hash.digest());
    this.expect("cell hash", cellHash, cell.hash);
    this.expect("count of commands", figures?.ticks, this.commands);
    this.expect("count of episodes", episodes?.run ?? 0, this.episodes);
    for (const code of new Set([...Object.keys(reasons ?? {}), ...this.reasons.keys()]))
      this.expect(`count of ${code}`, reasons?.[code] ?? 0, this.reasons.get(code) ?? 0);
    if (outcome === "succeeded" && (this.wasLost || this.reasons.has("LOG_LOST")))
      ledger.broke("P8", "The outcome is succeeded after LOG_LOST.");
  }

  private closeTick(): void {
    if (this.commandsAreDue && this.commandCycle !== this.cycle)
      this.given.ledger.broke("P8", `Tick ${this.cycle} has no command.`);
  }

  private expect(what: string, said: string | number, found: string | number): void {
    if (said !== found)
      this.given.ledger.broke("P8", `The summary's ${what} is ${said}, the record's is ${found}.`);
  }
}
