import type { ContactEvent, ContactState } from "../../machines/contact.ts";
import type { Finding } from "../../machines/reasons.ts";
import type { Insertion } from "../cell/contact.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { poseOf } from "../cell/resolve-world.ts";
import { shifted } from "../geometry/pose.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { Advance, easing } from "./advance.ts";
import type { Spring } from "./laws/law.ts";
import { Rest } from "./rest.ts";
import { Search } from "./search.ts";
import { Seat } from "./seat.ts";
import { RELEASE_SHARE } from "./touch.ts";
import { Unwedge } from "./unwedge.ts";
import type { Wrench } from "./wrench.ts";

function speedOf(state: ContactState, { speedMps, slowSpeedMps }: Insertion): number {
  if (state === "APPROACH" || state === "INSERT") return speedMps;
  return state === "CONTACT_CANDIDATE" || state === "ALIGN" ? slowSpeedMps : 0;
}

/** One insertion: what the part's fit tells the chart, and how the reference moves in each state. */
export class Attempt {
  readonly advance: Advance;
  private readonly insertion: Insertion;
  private readonly seat: Seat;
  private readonly search: Search | undefined;
  private readonly unwedge: Unwedge | undefined;
  /** How long the part has stood, for each thing that this may mean. */
  private readonly stood: Readonly<Record<"missed" | "wedged" | "jammed", Rest>>;
  private readonly rests: readonly Rest[];
  private readonly periodS: number;
  /** Per second, in the tool's frame. */
  private readonly twist = new Float64Array(6);
  private givenM = 0;

  constructor(
    { bus, cell, limits, sent }: OwnerContext,
    { name, insertion, goal, toolSpeedMps }: Card,
    private readonly spring: Spring,
    private readonly wrench: Wrench,
  ) {
    if (!insertion) throw new Error(`The card "${name}" is held by contact, and needs an \`insertion\`.`);
    const inMap = goal && shifted(poseOf(cell.world.frames[goal.frame]), goal.offsetM);
    const setting = { model: cell.model, limits, rampMs: insertion.rampMs, toolSpeedMps };
    this.advance = new Advance(setting, sent, inMap && bus.placement.toArm(inMap).position);
    this.insertion = insertion;
    this.periodS = limits.periodS;
    this.seat = new Seat(insertion, wrench);
    this.search = insertion.search && new Search(insertion.search, wrench, limits.periodS);
    this.unwedge = insertion.wedge && new Unwedge(insertion.wedge, wrench, limits.periodS);
    const restOf = (forMs = Infinity): Rest => new Rest(insertion.stillBelowMps, forMs);
    this.stood = {
      missed: restOf(insertion.search?.afterMs),
      wedged: restOf(insertion.wedge?.afterMs),
      jammed: restOf(insertion.jammedAfterMs),
    };
    this.rests = Object.values(this.stood);
  }

  /** Whether a pull on the tool is this insertion's own doing. */
  mayPull(state: ContactState): boolean {
    return (state === "SEARCH" ? this.search?.isSnagged : this.unwedge?.mayPull) ?? false;
  }

  observe(state: ContactState, { tool, t }: StatePacket): void {
    const { seat, unwedge } = this;
    seat.update(this.advance.depthOf(tool), t);
    if (state === "SEARCH") this.restartRests();
    for (const rest of this.rests) rest.update(seat.depthM, t);
    if (unwedge && state !== "UNWEDGE" && this.wrench.pushN > 0) unwedge.mayPull = false;
  }

  /** Why the insertion cannot go on, if it cannot. */
  failure(state: ContactState, gripped: boolean): Finding | null {
    const { seat } = this;
    if (state === "SEARCH") return this.search?.exhaustion() ?? null;
    return state !== "SEATED" && this.stood.jammed.lasted ? seat.jam(gripped) : null;
  }

  /** Once a touch is confirmed. */
  judgeFit(state: ContactState, gripped: boolean): ContactEvent | null {
    const { seat } = this;
    if (state === "SEATED") return null;
    if (state === "SEARCH") return this.search?.hasFound(seat.depthM) ? { type: "hole.found" } : null;
    if (state === "UNWEDGE") return this.judgeFreed();
    const recovery = state !== "CONTACT_CONFIRMED" && gripped ? this.beginRecovery() : null;
    if (recovery) return recovery;
    // On its seat the part can go no further sideways, whatever friction holds it there with.
    const seated = seat.isSeated(gripped);
    const alignedBelowN = this.insertion.alignAboveN * (state === "ALIGN" ? RELEASE_SHARE : 1);
    if (!seated && this.wrench.sidewaysN > alignedBelowN)
      return state === "ALIGN" ? null : { type: "part.misaligned" };
    if (state !== "INSERT") return { type: "part.aligned" };
    return seated ? { type: "part.seated" } : null;
  }

  /** Moves the reference on by one tick. More damping would mean more force, so it slows by as much. */
  step(state: ContactState, dampingScale: number): void {
    const { twist, insertion } = this;
    twist.fill(0);
    twist[2] = this.forwardSpeed(state) / dampingScale;
    if (state === "ALIGN" || state === "UNWEDGE") this.giveWay();
    if (state === "UNWEDGE") this.unwedge?.steer(this.seat.depthM, insertion, twist);
    if (state === "SEARCH") this.search?.steer(insertion.slowSpeedMps, twist);
    this.advance.step(twist);
  }

  /** Standing counts only while the part is pushed on, so a recovery starts the count again. */
  private restartRests(): void {
    for (const rest of this.rests) rest.restart();
  }

  private judgeFreed(): ContactEvent | null {
    if (!this.unwedge?.isDone) return null;
    this.restartRests();
    return { type: "part.freed" };
  }

  /** A part that is pushed on and stands short of its seat is on the rim, or wedged below it. */
  private beginRecovery(): ContactEvent | null {
    const { seat, search, unwedge, insertion } = this;
    if (!seat.pressed || seat.depthM >= insertion.depthM - insertion.toleranceM) return null;
    if (search && seat.depthM < search.settings.rimM) {
      if (!this.stood.missed.lasted) return null;
      search.begin(seat.depthM);
      return { type: "hole.missed" };
    }
    if (!unwedge?.hasTries || !this.stood.wedged.lasted) return null;
    unwedge.begin(seat.depthM);
    this.restartRests();
    return { type: "part.wedged" };
  }

  /** It falls to zero as the force nears `pushN`, and where the spring would give that force at the seat. */
  private forwardSpeed(state: ContactState): number {
    const { insertion } = this;
    const endM = insertion.depthM + insertion.toleranceM + insertion.pushN / this.spring.stiffnessNPerM;
    if (this.advance.depthM >= endM) return 0;
    return speedOf(state, insertion) * easing(this.wrench.pushN, insertion.pushN);
  }

  /** The reference follows the chamfer, so that the spring does not press the part on the wall. */
  private giveWay(): void {
    const { twist, wrench } = this;
    const { give } = this.insertion;
    if (!give || this.givenM >= give.maxM) return;
    const { mpsPerN } = give;
    twist[0] = mpsPerN * wrench.value[0];
    twist[1] = mpsPerN * wrench.value[1];
    this.givenM += mpsPerN * wrench.sidewaysN * this.periodS;
  }
}
