import type { ExecutorReport } from "../../../actors/inputs.ts";
import type { CommandPacket, InputPacket, TransitionPacket } from "../../../actors/packets.ts";
import type { Lease, Resource } from "../../../machines/signals.ts";
import type { Case, Check } from "../check.ts";
import { Braking } from "./braking.ts";
import type { Motion } from "./motion.ts";

interface Heard {
  readonly whose: Resource;
  report: ExecutorReport | null;
  silentSinceMs: number;
}

/** P1, P2 and P6: who holds the lease, that it is live and acknowledged, and that its epoch is new. */
export class Leases implements Check {
  private readonly braking: Braking;
  private previous: CommandPacket | null = null;
  private offer: Lease | null = null;
  /** The arm's, then the base's if there is one. */
  private readonly executors: readonly Heard[];
  private isGranted = false;
  private grantedEpoch = 0;
  private heldEpoch = 0;

  constructor(
    private readonly given: Case,
    motion: Motion,
  ) {
    const resources: Resource[] = given.cell.base ? ["arm", "base"] : ["arm"];
    this.executors = resources.map((whose) => ({ whose, report: null, silentSinceMs: Infinity }));
    this.braking = new Braking(given.cell, motion);
    if (given.header.trial?.card)
      given.ledger.unchecked.add("The trial card's signature, expiry and envelope.");
  }

  input({ input, t }: InputPacket): void {
    if (input.type === "action" && input.epoch > this.grantedEpoch)
      this.given.ledger.broke("P2", `An action has a goal of epoch ${input.epoch}, which was never granted.`);
    if (input.type !== "executor") return;
    const heard = this.executors.find(({ whose }) => whose === (input.resource ?? "arm"));
    if (!heard) return;
    // An echo from an earlier epoch says no more than silence does.
    const news = input.report && input.report.epoch >= (heard.report?.epoch ?? 0) ? input.report : null;
    heard.report = news ?? heard.report;
    heard.silentSinceMs = news ? Infinity : Math.min(t, heard.silentSinceMs);
  }

  transition({ machine, to }: TransitionPacket): void {
    if (machine !== "authority") return;
    this.isGranted = to === "HELD";
    if (this.isGranted) this.grantedEpoch = this.offer?.epoch ?? 0;
  }

  command(command: CommandPacket): void {
    const { ledger, header } = this.given;
    if (header.receiveOnly) ledger.broke("P2", "A command was sent to a robot that is receive-only.");
    else if (header.trial && (!header.trial.card || header.trial.refusal !== null))
      ledger.broke("P2", "A command was sent to hardware with no valid trial card.");
    this.checkHolder(command);
    this.checkEpochs(command);
    const objection = this.objectionTo(command);
    if (objection) ledger.broke("P2", objection);
    const offender = this.braking.offender(command.stopping);
    if (offender) ledger.broke("P2", `${offender} does not brake and stay during the gate's stop.`);
    this.previous = command;
  }

  private checkHolder({ holder, lease, epoch, mode, offer }: CommandPacket): void {
    const { previous } = this;
    const { ledger } = this.given;
    if (holder === "NONE") {
      if (lease !== null) ledger.broke("P1", `Lease ${lease} is in force with no holder.`);
      return;
    }
    if (offer) ledger.broke("P1", `${offer.holder} is offered a lease while ${holder} holds one.`);
    if (!previous || previous.holder === "NONE") return;
    const isSame = previous.holder === holder && previous.lease === lease;
    if (isSame && previous.epoch === epoch && previous.mode === mode) return;
    const from = `${previous.holder} (${previous.lease}, ${previous.mode})`;
    ledger.broke("P1", `The arm went from ${from} to ${holder} (${lease}, ${mode}) without NONE between.`);
  }

  private checkEpochs({ holder, epoch, offer }: CommandPacket): void {
    const { previous } = this;
    const { ledger } = this.given;
    const isTaken = holder !== "NONE" && (previous?.holder === "NONE" || previous?.epoch !== epoch);
    if (epoch < (previous?.epoch ?? 0) || (isTaken && epoch <= this.heldEpoch))
      ledger.broke("P6", `Epoch ${epoch} came back after epoch ${this.heldEpoch} had ended.`);
    if (holder !== "NONE") this.heldEpoch = Math.max(this.heldEpoch, epoch);
    if (!offer) return;
    const isNew = offer.epoch !== previous?.offer?.epoch;
    if (isNew && offer.epoch <= Math.max(this.heldEpoch, this.offer?.epoch ?? 0))
      ledger.broke("P6", `Epoch ${offer.epoch} was offered again after it had ended.`);
    this.offer = offer;
  }

  private objectionTo(command: CommandPacket): string | null {
    const { holder, lease, epoch, mode, resource, stopping } = command;
    const { offer } = this;
    if (holder === "NONE") return stopping ? null : "A command with no lease is not the gate's stop.";
    if (offer?.id !== lease || offer.holder !== holder || offer.epoch !== epoch || offer.mode !== mode)
      return `${holder} commands under ${lease} in epoch ${epoch}, which is not the lease last offered.`;
    if (offer.resource !== resource) return `${holder} commands the ${resource} under ${lease}.`;
    if (!this.isGranted) return `${holder} commands under ${lease}, which is not granted.`;
    for (const heard of this.executors) {
      const objection = this.objectionOf(heard, command);
      if (objection) return objection;
    }
    return null;
  }

  private objectionOf({ whose, report, silentSinceMs }: Heard, command: CommandPacket): string | null {
    const { holder, lease, epoch, mode, stopping, t } = command;
    const executor = whose === "arm" ? "the executor" : "the base's executor";
    if (report?.lease !== lease || report.epoch !== epoch || report.mode !== mode)
      return `${holder} commands under ${lease}, which ${executor} does not acknowledge.`;
    // The silence is noticed on the first tick past the timeout.
    const silentMs = (this.previous?.t ?? t) - silentSinceMs;
    if (stopping || silentMs <= this.given.cell.robot.ackTimeoutMs) return null;
    return `${holder} commands under ${lease}, though ${executor} has been silent for ${silentMs} ms.`;
  }
}
