import type { ContactEvent, ContactState } from "../../machines/contact.ts";
import type { ReasonCode } from "../../machines/reasons.ts";
import type { Lease } from "../../machines/signals.ts";
import type { ContactSettings } from "../cell/contact.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { Vec3 } from "../geometry/model.ts";
import { asksWrench } from "../motion/demands.ts";
import { distanceBetween } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import type { Advance } from "./advance.ts";
import { Attempt } from "./attempt.ts";
import { Demand, type Law } from "./laws/law.ts";
import { lawFor } from "./laws/law-for.ts";
import { WrenchMonitor } from "./monitor.ts";
import { TouchDetector } from "./touch.ts";
import { Wrench } from "./wrench.ts";

/** A reference that backs away slower than this is standing still. */
const WITHDRAWING_MPS = 0.0005;
/** Even a stiff arm gives a little, so it must go this far to have left what it touched. */
const LEAST_CLEAR_M = 0.005;

/** The contact owner's numerics. Their mode is the chart's state, which each call is given. */
export class ContactController {
  readonly wrench: Wrench;
  readonly monitor: WrenchMonitor;
  readonly demand = new Demand();
  /** Of the last compliant lease. */
  law: Law;
  private readonly touch: TouchDetector;
  private attempt: Attempt | null = null;
  /** Where the tool last touched something, until it has moved clear of there. */
  private touchedAtM: Vec3 | null = null;

  constructor(
    private readonly context: OwnerContext,
    private readonly settings: ContactSettings,
  ) {
    this.wrench = new Wrench(context.cell, settings, context.bus.toolRotation);
    this.monitor = new WrenchMonitor(context, settings, this.wrench);
    this.touch = new TouchDetector(settings.touch, this.wrench);
    this.law = lawFor(context, settings, "guarded", null);
  }

  observe(packet: StatePacket, touching: boolean): void {
    this.wrench.update(packet);
    this.monitor.observe(packet);
    if (touching) this.touchedAtM = packet.tool;
    else if (this.touchedAtM && this.isClearOf(this.touchedAtM, packet.tool)) this.touchedAtM = null;
  }

  /** At the grant of a compliant lease. */
  begin(state: ContactState, lease: Lease, card: Card | null): void {
    this.law = lawFor(this.context, this.settings, lease.mode, card);
    // A tare in contact would hide the force that is already there.
    this.monitor.begin(state === "IDLE" && !this.touchedAtM);
    this.attempt =
      card && lease.holder === "contact"
        ? new Attempt(this.context, card, this.law.spring, this.wrench)
        : null;
    this.restart();
  }

  /** Whenever feasibility starts again from the last command. */
  restart(): void {
    const { sent } = this.context;
    this.law.restartFrom(sent);
    this.attempt?.advance.restartFrom(sent);
  }

  /** What this tick has to tell the chart, if anything. */
  judge(state: ContactState, packet: StatePacket, gripped: boolean): ContactEvent | null {
    const { attempt } = this;
    attempt?.observe(state, packet);
    // A small force that is asked for is no drift: taking it out would have the law push ever harder.
    if (state === "APPROACH" && !asksWrench(this.demand.wrench)) this.wrench.followDrift(packet.still);
    const withdrawing =
      attempt?.mayPull(state) || this.law.referenceAdvanceM < -WITHDRAWING_MPS * this.context.limits.periodS;
    const finding =
      this.monitor.anomaly(packet.t, this.law, withdrawing) ??
      this.law.finding ??
      attempt?.failure(state, gripped);
    if (finding) return { type: "anomaly", finding };
    const approaching = state === "APPROACH" || state === "CONTACT_CANDIDATE";
    return attempt && !approaching ? attempt.judgeFit(state, gripped) : this.judgeTouch(state, packet.tool);
  }

  /** Moves the insertion's reference on by one tick. */
  advance(state: ContactState): Advance | undefined {
    this.attempt?.step(state, this.demand.dampingScale);
    return this.attempt?.advance;
  }

  /** Steps the law, and returns the binding limit. */
  yieldFrom(reference: readonly number[], state: StatePacket): ReasonCode | null {
    const binding = this.law.step(this.context.sent, reference, state, this.wrench.value, this.demand);
    return binding ?? (this.attempt?.advance.capped ? "TOOL_SPEED_LIMIT" : null);
  }

  private judgeTouch(state: ContactState, toolM: Vec3): ContactEvent | null {
    const { touch, law } = this;
    if (state === "APPROACH") {
      touch.beginCandidate(toolM);
      return touch.sensed ? { type: "touch.sensed" } : null;
    }
    if (touch.faded) return { type: "touch.faded" };
    if (state !== "CONTACT_CANDIDATE") return null;
    const confirmed = touch.confirms(toolM, law.kinematics.toolRotation, law.referenceAdvanceM);
    return confirmed ? { type: "touch.confirmed" } : null;
  }

  private isClearOf(pointM: Vec3, toolM: Vec3): boolean {
    return distanceBetween(toolM, pointM) > Math.max(this.law.spring.maxOffsetM, LEAST_CLEAR_M);
  }
}
