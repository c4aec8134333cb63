import type { ContactEvent, ContactState } from "../../machines/contact.ts";
import type { ReasonCode } from "../../machines/reasons.ts";
import type { Lease } from "../../machines/signals.ts";
import type { ContactSettings, Insertion } from "../cell/contact.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { Vec3 } from "../geometry/model.ts";
import { distanceBetween } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { Advance } from "./advance.ts";
import { Demand, type Law } from "./laws/law.ts";
import { lawFor } from "./laws/law-for.ts";
import { WrenchMonitor } from "./monitor.ts";
import { Seat } from "./seat.ts";
import { RELEASE_SHARE, TouchDetector } from "./touch.ts";
import { Wrench } from "./wrench.ts";

/** A reference that backs away slower than this is standing still. */
const WITHDRAWING_MPS = 0.0005;

interface Attempt {
  readonly insertion: Insertion;
  readonly advance: Advance;
  readonly seat: Seat;
}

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
    const { skill } = context;
    this.wrench = new Wrench(settings.wrench);
    this.monitor = new WrenchMonitor(settings, skill.maxForceN, this.wrench);
    this.touch = new TouchDetector(settings.touch, this.wrench);
    this.law = lawFor(context, settings, "guarded", null);
  }

  observe(packet: StatePacket, touching: boolean): void {
    this.wrench.update(packet);
    if (touching) this.touchedAtM = packet.tool;
    else if (this.touchedAtM && this.isClearOf(this.touchedAtM, packet.tool)) this.touchedAtM = null;
  }

  /** At the grant of a compliant lease. */
  begin(state: ContactState, lease: Lease, card: Card | null): void {
    this.law = lawFor(this.context, this.settings, lease.mode, card);
    // A tare in contact would hide the force that is already there.
    if (state === "IDLE" && !this.touchedAtM) this.wrench.tare();
    this.monitor.reset();
    this.attempt = card && lease.holder === "contact" ? this.attemptOf(card) : null;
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
    const { attempt, wrench } = this;
    const withdrawing = this.law.referenceAdvanceM < -WITHDRAWING_MPS * this.context.limits.periodS;
    attempt?.seat.update(attempt.advance.depthOf(packet.tool), packet.t);
    const finding =
      this.monitor.anomaly(packet.t, withdrawing) ??
      this.law.finding ??
      (state === "SEATED" ? null : attempt?.seat.jam(wrench.pushN, gripped));
    if (finding) return { type: "anomaly", finding };
    const searching = state === "APPROACH" || state === "CONTACT_CANDIDATE";
    return attempt && !searching
      ? this.judgeFit(state, attempt, gripped)
      : this.judgeTouch(state, packet.tool);
  }

  /** Moves the insertion's reference on by one tick. */
  advance(state: ContactState): Advance | undefined {
    this.attempt?.advance.step(state, this.wrench);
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

  private judgeFit(state: ContactState, { insertion, seat }: Attempt, gripped: boolean): ContactEvent | null {
    if (state === "SEATED") return null;
    const { sidewaysN, pushN } = this.wrench;
    // On its seat the part can go no further sideways, whatever friction holds it there with.
    const seated = seat.isSeated(pushN, gripped);
    const misaligned = !seated && sidewaysN > insertion.alignAboveN * (state === "ALIGN" ? RELEASE_SHARE : 1);
    if (misaligned) return state === "ALIGN" ? null : { type: "part.misaligned" };
    if (state !== "INSERT") return { type: "part.aligned" };
    return seated ? { type: "part.seated" } : null;
  }

  private attemptOf({ name, insertion, goal, toolSpeedMps }: Card): Attempt {
    if (!insertion) throw new Error(`The card "${name}" is held by contact, and needs an \`insertion\`.`);
    const { cell, limits, sent } = this.context;
    const along = (axis: number): number =>
      goal ? cell.world.frames[goal.frame].atM[axis] + goal.offsetM[axis] : 0;
    const setting = {
      model: cell.model,
      limits,
      linear: this.law.spring,
      insertion,
      toolSpeedMps,
    };
    const advance = new Advance(setting, sent, goal && [along(0), along(1), along(2)]);
    return { insertion, advance, seat: new Seat(insertion) };
  }

  private isClearOf(pointM: Vec3, toolM: Vec3): boolean {
    return distanceBetween(toolM, pointM) > this.law.spring.maxOffsetM;
  }
}
