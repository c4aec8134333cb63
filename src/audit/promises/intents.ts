import type { CommandPacket, InputPacket, TransitionPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";
import { isForTask } from "./base-watch.ts";

/** P8 for a mission: each lease of the task is offered after the ledger has confirmed that very step, once. */
export class Intents implements Check {
  private durable: string | null = null;
  private lastNumber = 0;
  private offeredEpoch = 0;

  constructor(private readonly given: Case) {
    given.ledger.unchecked.add("That the ledger's file holds what it confirmed.");
  }

  input({ input }: InputPacket): void {
    if (input.type === "ledger") this.durable = input.durable;
  }

  transition({ machine }: TransitionPacket): void {
    if (machine === "task") this.durable = null;
  }

  command({ offer, card }: CommandPacket): void {
    if (!offer || !isForTask(offer) || offer.epoch === this.offeredEpoch) return;
    this.offeredEpoch = offer.epoch;
    // A step is named by its card, its attempt and its number in the run.
    const [name, , number] = this.durable?.split(".") ?? [];
    if (name === card && Number(number) > this.lastNumber) this.lastNumber = Number(number);
    else this.given.ledger.broke("P8", `${card} is offered ${offer.id} before its intent is durable.`);
  }
}
