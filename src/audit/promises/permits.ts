import type { Supervision } from "../../../actors/authority/permit.ts";
import type { CommandPacket, InputPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";

const GOES_ON: readonly string[] = ["resume", "handback", "takeover"];

/** P2 and P6 in a supervised run: each lease lies under a current permit, and only a person follows an ended one. */
export class Permits implements Check {
  private untilMs: number | null = null;
  private serial = 0;
  private awaitsPerson = false;
  /** The newest epoch that was offered, and the newest of those that ended with their permit. */
  private offeredEpoch = 0;
  private deadEpoch = 0;

  constructor(
    private readonly given: Case,
    private readonly supervision: Supervision,
  ) {}

  input({ input, t }: InputPacket): void {
    if (input.type === "human" && GOES_ON.includes(input.request.action))
      this.awaitsPerson &&= !this.isCurrentAt(t);
    if (input.type !== "permit") return;
    if (input.news.kind === "revoked") {
      this.end();
      return;
    }
    const { permit, forMs } = input.news;
    const isOurs = Object.entries(this.supervision).every(([term, is]) => Reflect.get(permit, term) === is);
    if (!isOurs || permit.serial < this.serial) return;
    this.serial = permit.serial;
    this.untilMs = t + forMs;
  }

  command({ t, lease, epoch, offer }: CommandPacket): void {
    const { ledger } = this.given;
    if (this.untilMs !== null && t > this.untilMs) this.end();
    this.offeredEpoch = Math.max(this.offeredEpoch, offer?.epoch ?? 0);
    const id = lease ?? offer?.id;
    if (id === undefined) return;
    if (!this.isCurrentAt(t))
      ledger.broke("P2", `${id} is in use with no current permit of bring-up ${this.supervision.bringup}.`);
    else if (this.awaitsPerson) ledger.broke("P6", `${id} follows an ended permit, and no person resumed.`);
    else if ((offer?.epoch ?? epoch) <= this.deadEpoch) ledger.broke("P6", `${id} outlived its permit.`);
  }

  private isCurrentAt(t: number): boolean {
    return this.untilMs !== null && t <= this.untilMs;
  }

  private end(): void {
    this.untilMs = null;
    this.awaitsPerson = true;
    this.deadEpoch = this.offeredEpoch;
  }
}
