import type { CommandPacket } from "../../../actors/packets.ts";
import type { Resource } from "../../../machines/signals.ts";
import type { Case, Check } from "../check.ts";
import { type BaseWatch, REACTION_MS } from "./base-watch.ts";
import type { Motion } from "./motion.ts";

/** P1 with a base: base and arm never move together, and the turn passes only at measured rest. */
export class Turns implements Check {
  private lastHeld: Resource = "arm";
  private offeredEpoch = 0;
  private togetherSinceMs = Infinity;

  constructor(
    private readonly given: Case,
    private readonly base: BaseWatch,
    private readonly motion: Motion,
  ) {}

  command(command: CommandPacket): void {
    const { base, given } = this;
    const armIsDriven = this.motion.velocity.some((step) => step !== 0);
    if (armIsDriven && base.isDriven) given.ledger.broke("P1", "Base and arm are both commanded to move.");
    if (armIsDriven && command.resource === "base")
      given.ledger.broke("P2", "The arm is commanded to move under the base's lease.");
    this.checkMeasured(command, armIsDriven);
    this.checkOffer(command, armIsDriven);
    this.lastHeld = command.resource ?? this.lastHeld;
  }

  private checkMeasured({ t, stopping }: CommandPacket, armIsDriven: boolean): void {
    const { base, given } = this;
    const armGoesOn = armIsDriven && !stopping && base.rolls;
    const baseGoesOn = base.armMoves && !base.brakes;
    this.togetherSinceMs = armGoesOn || baseGoesOn ? Math.min(t, this.togetherSinceMs) : Infinity;
    if (t - this.togetherSinceMs <= REACTION_MS) return;
    const [driven, moving] = armGoesOn ? ["arm", "base"] : ["base", "arm"];
    given.ledger.broke("P1", `The ${driven} is driven on while the ${moving} is measured moving.`);
  }

  private checkOffer({ offer }: CommandPacket, armIsDriven: boolean): void {
    if (!offer || offer.epoch === this.offeredEpoch) return;
    this.offeredEpoch = offer.epoch;
    const { base, lastHeld } = this;
    const baseMoves = base.rolls || base.isDriven;
    if (offer.resource === lastHeld || !(baseMoves || base.armMoves || armIsDriven)) return;
    const moving = baseMoves ? "base" : "arm";
    this.given.ledger.broke(
      "P1",
      `The ${offer.resource} is offered its turn before the ${moving} is at rest.`,
    );
  }
}
