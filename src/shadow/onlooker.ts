import { Bus } from "../../actors/bus.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import { Wrench } from "../../actors/contact/wrench.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { Placement } from "../../actors/geometry/placement.ts";
import type { Input } from "../../actors/inputs.ts";
import { MotionState } from "../../actors/motion/state.ts";
import type { OwnerContext } from "../../actors/owner.ts";
import type { RequestPacket, StatePacket } from "../../actors/packets.ts";
import { Observer } from "../../actors/proposer/observer.ts";

/** About as often as a run asks a policy with short chunks. */
const LOOK_EVERY_MS = 250;

/** Makes observations of a receive-only robot, whose core asks no policy. */
export class Onlooker {
  private readonly bus = new Bus();
  private readonly observer: Observer;
  private readonly card: Card | undefined;
  private readonly kinematics: Kinematics;
  private readonly wrench: Wrench | undefined;
  private dueMs = 0;

  constructor(
    private readonly cell: Cell,
    skill: Skill,
  ) {
    const sent = new MotionState(cell.limits.joints.length);
    this.observer = new Observer({ cell, skill, sent, bus: this.bus } as OwnerContext);
    this.kinematics = new Kinematics(cell.model);
    this.wrench = cell.contact && new Wrench(cell, cell.contact, this.kinematics.toolRotation);
    this.card = skill.cards.find(({ usesPolicy, offer }) => usesPolicy && !offer);
  }

  take(input: Input, nowMs: number): void {
    if (input.type === "frame") this.observer.frames.add(input, nowMs);
    else if (input.type === "sighting") this.observer.sightings.add(input.sighting);
  }

  /** An observation, if one is due and all of it is fresh. */
  look(state: StatePacket): RequestPacket | null {
    const { bus, observer, card, cell } = this;
    if (state.valid) this.feel(state);
    if (!card || state.t < this.dueMs || !state.valid) return null;
    if (state.t - state.eventT > cell.robot.maxStateAgeMs) return null;
    if (!observer.frames.allSeen || observer.frames.stalest(state.t)) return null;
    this.dueMs = state.t + LOOK_EVERY_MS;
    bus.nowMs = state.t;
    bus.cycle = state.cycle;
    bus.placement = Placement.of(cell, state.base);
    return observer.request(
      state,
      card,
      0,
      cell.observation.committed ? { actions: [], delaySteps: 0 } : null,
    );
  }

  /** It is never tared, since nothing here knows when the tool is free. */
  private feel(state: StatePacket): void {
    const { wrench } = this;
    if (!wrench) return;
    this.kinematics.update(state.q);
    wrench.update(state);
    this.bus.wrench = wrench.isFresh(state.t) ? wrench : null;
  }
}
