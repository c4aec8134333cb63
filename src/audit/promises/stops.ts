import type {
  CommandPacket,
  InputPacket,
  ReasonPacket,
  StatePacket,
  TransitionPacket,
} from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";

/** P5: a stop takes the lease by the next tick, and only a reset and then a person's go give it back. */
export class Stops implements Check {
  private stage: "free" | "latched" | "reset" = "free";
  private cause = "";
  private sinceCycle = 0;
  private inputIsOn = false;

  constructor(private readonly given: Case) {}

  state({ stop, valid }: StatePacket): void {
    if (stop || valid) this.inputIsOn = stop;
    if (stop) this.latch("the stop input");
  }

  transition({ machine, to }: TransitionPacket): void {
    if (machine === "safety" && to === "TRIPPED") this.latch("a safety trip");
  }

  reason({ code, response }: ReasonPacket): void {
    if (response === "CONTROLLER_STOP" || response === "E_STOP") this.latch(code);
  }

  input({ input }: InputPacket): void {
    if (input.type === "watchdog") this.latch(input.code);
    if (input.type !== "human") return;
    const { action } = input.request;
    if (this.stage === "latched" && action === "reset" && !this.inputIsOn) this.stage = "reset";
    else if (this.stage === "reset" && (action === "resume" || action === "takeover")) this.stage = "free";
  }

  command({ holder, stopping, offer, cycle }: CommandPacket): void {
    if (this.stage === "free" || cycle <= this.sinceCycle) return;
    if (holder === "NONE" && stopping && !offer) return;
    const when = this.stage === "reset" ? "after a reset with no resume" : "with no reset";
    const stop = `the stop for ${this.cause} on tick ${this.sinceCycle}`;
    this.given.ledger.broke("P5", `${offer?.holder ?? holder} may move the arm ${when}, despite ${stop}.`);
  }

  private latch(cause: string): void {
    if (this.stage === "free") [this.cause, this.sinceCycle] = [cause, this.given.ledger.cycle];
    this.stage = "latched";
  }
}
