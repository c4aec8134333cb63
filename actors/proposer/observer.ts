import type { Card } from "../cell/resolve-skill.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { OwnerContext } from "../owner.ts";
import type { RequestPacket, StatePacket } from "../packets.ts";
import { Sightings } from "../sightings.ts";

/** What the proposer knows of the world, and the observations that it makes of that. */
export class Observer {
  readonly sightings: Sightings;
  state: StatePacket | null = null;
  touchChangedAtMs = -Infinity;
  gripped = false;
  gripperMovedAtMs = -Infinity;
  private readonly kinematics: Kinematics;
  private readonly grippers: readonly number[];
  private touching = false;
  private sequence = 0;

  constructor(private readonly context: OwnerContext) {
    const { model, world, limits } = context.cell;
    this.sightings = new Sightings(world.parts);
    this.kinematics = new Kinematics(model);
    this.grippers = limits.joints.map((_, joint) => joint).filter((joint) => limits.isGripper[joint]);
  }

  see(state: StatePacket): void {
    this.state = state;
    for (const joint of this.grippers) {
      if (this.context.sent.velocity[joint] !== 0) this.gripperMovedAtMs = state.t;
    }
  }

  feel(touching: boolean): void {
    if (touching !== this.touching) this.touchChangedAtMs = this.context.bus.nowMs;
    this.touching = touching;
  }

  request(state: StatePacket, card: Card, progressMs: number): RequestPacket {
    const { bus, cell, skill } = this.context;
    this.kinematics.update(state.q);
    return bus.packet(
      "proposer",
      {
        sequence: ++this.sequence,
        wants: card.offer ? "poses" : "actions",
        skill: skill.name,
        skillVersion: skill.version,
        prompt: skill.prompt,
        card: card.name,
        phase: card.state,
        mode: card.mode,
        calibrationEpoch: cell.robot.calibrationEpoch,
        actionRateHz: card.actions.rateHz,
        fingerprint: { q: state.q, touching: this.touching, gripped: this.gripped, progressMs },
        tool: this.kinematics.toolPose(),
        parts: this.sightings.all(bus.nowMs),
      },
      state.eventT,
    );
  }
}
