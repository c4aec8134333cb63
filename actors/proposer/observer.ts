import type { Card } from "../cell/resolve-skill.ts";
import { observesWrench } from "../contract/state.ts";
import { Frames } from "../frames.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import { copyOf } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { RequestPacket, StatePacket } from "../packets.ts";
import { Sightings } from "../sightings.ts";

/** More requests than can be unanswered and still young enough. */
const REMEMBERED = 32;

/** What the proposer knows of the world, and the observations that it makes of that. */
export class Observer {
  readonly sightings: Sightings;
  readonly frames: Frames;
  state: StatePacket | null = null;
  touchChangedAtMs = -Infinity;
  gripped = false;
  gripperMovedAtMs = -Infinity;
  /** Under a compliant lease: feasibility's last step, which the tool yields from. */
  reference: readonly number[] | null = null;
  private readonly kinematics: Kinematics;
  private readonly grippers: readonly number[];
  private readonly commands: { readonly cycle: number; readonly position: readonly number[] }[] = [];
  private touching = false;
  private sequence = 0;

  constructor(private readonly context: OwnerContext) {
    const { model, world, limits } = context.cell;
    this.sightings = new Sightings(world.parts, context.bus);
    this.frames = new Frames(context.cell.cameras);
    this.kinematics = new Kinematics(model);
    this.grippers = limits.joints.map((_, joint) => joint).filter((joint) => limits.isGripper[joint]);
  }

  /** What motion goes on from. Going on from what a compliant arm was sent would count its yield twice. */
  get commanded(): ArrayLike<number> {
    return this.reference ?? this.context.sent.position;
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

  /** The last command when the chunk's observation went out. */
  commandedFor({ requestCycle, fingerprint }: ChunkEnvelope): readonly number[] {
    return this.commands.findLast(({ cycle }) => cycle === requestCycle)?.position ?? fingerprint.q;
  }

  request(
    state: StatePacket,
    card: Card,
    progressMs: number,
    committed: RequestPacket["committed"],
  ): RequestPacket {
    const { bus, cell, skill } = this.context;
    const frames = this.frames.notes();
    const { wrench } = bus;
    const wrenchAtMs = wrench && observesWrench(cell, card) ? wrench.sampledAtMs : Infinity;
    this.kinematics.update(state.q);
    this.commands.push({ cycle: bus.cycle, position: copyOf(this.commanded) });
    if (this.commands.length > REMEMBERED) this.commands.shift();
    return bus.packet(
      "proposer",
      {
        sequence: ++this.sequence,
        wants: card.offer ? "poses" : "actions",
        skill: skill.name,
        skillVersion: skill.version,
        prompt: bus.episode.prompt ?? skill.prompt,
        card: card.name,
        phase: card.state,
        mode: card.mode,
        calibrationEpoch: cell.robot.calibrationEpoch,
        actionRateHz: card.actions.rateHz,
        fingerprint: { q: state.q, touching: this.touching, gripped: this.gripped, progressMs },
        committed,
        episode: bus.episode.number,
        frames,
        tool: this.kinematics.toolPose(),
        parts: this.sightings.all(bus.nowMs),
        basePose: bus.placement.basePose,
        wrench: wrench && copyOf(wrench.value),
      },
      // An observation is as old as its oldest part.
      Math.min(state.eventT, wrenchAtMs, ...frames.map(({ atMs }) => atMs)),
    );
  }
}
