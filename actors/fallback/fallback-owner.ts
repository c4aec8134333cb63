import type { fallbackChart } from "../../machines/fallback.ts";
import { REASONS } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import type { ContactSettings } from "../cell/contact.ts";
import { Feel } from "../contact/feel.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { CommandPacket, StatePacket } from "../packets.ts";
import { RoutePlayer } from "../route-player.ts";
import { Job, type Work } from "../work.ts";
import { Retreat } from "./retreat.ts";
import { Strain } from "./strain.ts";
import { WayIn } from "./way-in.ts";

/** What a retreat needs of its own, since the contact owner may be the one that failed. */
interface ContactSense {
  readonly settings: ContactSettings;
  readonly feel: Feel;
  readonly wayIn: WayIn;
}

function contactSenseOf(cell: Cell, settings: ContactSettings): ContactSense {
  const feel = new Feel(cell, settings);
  return { settings, feel, wayIn: new WayIn(settings.retreatM, settings.touch.forceN, feel) };
}

/** Tells the fallback chart when the arm may go on, and supplies the retreat. A hold needs no motion. */
export class FallbackOwner extends OwnerActor<typeof fallbackChart> {
  private readonly contact: ContactSense | undefined;
  private readonly player: RoutePlayer;
  private readonly job = new Job();
  private state: StatePacket | null = null;
  private holdsLease = false;
  private activeAtMs = 0;
  private retreat: Retreat | null = null;
  /** Whether the sensor has been at fault since the last compliant lease began. */
  private doubtsWrench = false;

  constructor(context: OwnerContext) {
    super("fallback", context);
    this.contact = context.cell.contact && contactSenseOf(context.cell, context.cell.contact);
    this.player = new RoutePlayer(this.bus, "fallback");
    this.listen(this.bus.command$, (command) => this.watchCommand(command));
    this.listen(this.bus.scene$, ({ held }) => this.contact?.feel.hold(held));
    this.listen(this.bus.ruling$, (ruling) => {
      this.player.ruling = ruling;
    });
    this.listen(this.bus.step$, (step) => {
      this.player.step = step;
    });
    this.onSignal("person.resume", () => {
      this.activeAtMs = this.bus.nowMs;
    });
    this.onSignal("lease.granted", ({ lease }) => {
      this.holdsLease = lease.holder === "fallback";
      if (lease.mode !== "position") this.doubtsWrench = false;
      else if (!this.holdsLease) this.contact?.wayIn.forget();
    });
    this.onSignal("lease.revoked", () => {
      this.holdsLease = false;
      this.retreat = null;
      this.job.cancel();
    });
    this.onSignal("fault", ({ reason, finding }) => {
      const blocks = reason === "ARM_DISPLACED" || REASONS[reason].owner === "feasibility";
      if (this.retreat && blocks) this.retreat.blockedBy ??= finding?.message ?? reason;
      this.doubtsWrench ||= finding?.subject === "wrench" && reason !== "FORCE_LIMIT";
    });
  }

  override sense(state: StatePacket): void {
    this.state = state;
    if (!this.holdsLease) return;
    if (this.snapshot.hasTag("recovering")) this.offerRecovery(state);
    else if (this.job.busy) this.retreat?.sense(state);
    else if (this.snapshot.hasTag("retreating")) this.job.start(this.backAway(state));
  }

  override work(budget: number): void {
    this.job.advance(budget);
  }

  /** A policy that holds the arm still on purpose is active too. */
  private watchCommand(command: CommandPacket): void {
    const { contact, state } = this;
    if (contact && state) {
      const compliant = command.mode !== "position" && !command.stopping;
      contact.feel.see(state, compliant, this.holdsLease);
      if (compliant) contact.wayIn.extend(command.sent, state);
    }
    if (command.chunkId !== null || command.holder === "task" || !this.context.sent.atRest) {
      this.activeAtMs = command.t;
    }
  }

  private offerRecovery(state: StatePacket): void {
    const { snapshot } = this;
    if (state.t - this.activeAtMs > 1000 * this.context.cell.recovery.resumeWindowS) {
      this.send({ type: "window.passed" });
    } else if (state.still && (snapshot.context.policyUp || !snapshot.matches("DEGRADED"))) {
      this.send({ type: "rest.confirmed" });
    }
  }

  private *backAway(state: StatePacket): Work<void> {
    const { context, contact } = this;
    if (contact) {
      const strain = new Strain(context, contact.settings, this.doubtsWrench ? null : contact.feel);
      this.retreat = new Retreat(context, contact.settings, this.player, strain);
      this.retreat.sense(state);
      const blockedBy = yield* this.retreat.run(contact.wayIn);
      if (blockedBy) this.note({ code: "RETREAT_BLOCKED", message: blockedBy });
    }
    this.retreat = null;
    this.send({ type: "retreat.ended" });
  }
}
