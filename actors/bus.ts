import { Subject } from "rxjs";
import type { Finding } from "../machines/reasons.ts";
import type { ChartName } from "../machines/routing.ts";
import { ZERO } from "./base/velocity.ts";
import { Placement } from "./geometry/placement.ts";
import type { StepNews } from "./mission/intents.ts";
import type { ObjectHistory } from "./mission/object-watch.ts";
import type { MotionState } from "./motion/state.ts";
import type * as packets from "./packets.ts";
import type { BaseVelocity } from "./ports.ts";

/** An event from an owner's numerics to its own chart. */
export interface ChartEvent {
  readonly chart: ChartName;
  readonly event: { readonly type: string };
}

/** The streams that join the owners, and the stamp of the tick in progress. */
export class Bus {
  readonly state$ = new Subject<packets.StatePacket>();
  readonly command$ = new Subject<packets.CommandPacket>();
  readonly chunk$ = new Subject<packets.ChunkPacket>();
  readonly transition$ = new Subject<packets.TransitionPacket>();
  readonly reason$ = new Subject<packets.ReasonPacket>();
  readonly request$ = new Subject<packets.RequestPacket>();
  readonly input$ = new Subject<packets.InputPacket>();
  readonly episode$ = new Subject<packets.EpisodePacket>();
  readonly contact$ = new Subject<packets.ContactPacket>();

  /** The inputs again, for the owners, so that a record holds each one before what came of it. */
  readonly delivery$ = new Subject<packets.InputPacket>();
  readonly event$ = new Subject<ChartEvent>();
  readonly signal$ = new Subject<packets.SignalPacket>();
  readonly evidence$ = new Subject<packets.EvidencePacket>();
  readonly intent$ = new Subject<StepNews>();
  readonly scene$ = new Subject<packets.ScenePacket>();
  readonly offer$ = new Subject<packets.OfferPacket>();
  readonly reference$ = new Subject<packets.ReferencePacket>();
  readonly drive$ = new Subject<packets.DrivePacket>();
  readonly proposal$ = new Subject<packets.ProposalPacket>();
  /** The holder takes its proposal back, and the arm brakes. */
  readonly withdrawal$ = new Subject<packets.Stamp>();
  readonly ruling$ = new Subject<packets.RulingPacket>();
  readonly step$ = new Subject<packets.StepPacket>();
  /** Why the gate refused a step. */
  readonly refusal$ = new Subject<packets.Stamp & Finding>();

  nowMs = 0;
  cycle = -1;
  /** Of the last lease granted. */
  epoch = 0;
  /** The card last entered. */
  card: string | null = null;
  /** The episode in progress, from 1, and its own prompt if it has one. */
  episode: { readonly number: number; readonly prompt: string | null } = { number: 1, prompt: null };
  /** This tick's wrench, less bias and weight, if it is fresh. Only the contact owner writes it. */
  wrench: { readonly value: ArrayLike<number>; readonly sampledAtMs: number } | null = null;
  /** Of the measured tool in this tick, row-major. Only the state feed writes it. */
  readonly toolRotation = new Float64Array(9);
  /** Under a compliant lease, the motion that the law yields from. Only feasibility writes it. */
  unyielded: MotionState | null = null;
  /** Where the arm stands in the map. Only the stance keeper writes it. */
  placement = Placement.FIXED;
  /** The last velocity for the base. Only the gate writes it. */
  baseSent: BaseVelocity = ZERO;
  /** In a mission, as of the last inspection. Only the task owner writes it. */
  objectHistory: ObjectHistory | null = null;
  /** A card would move the arm, and the base's pose is not known to be in the basin. Only the task owner writes it. */
  awaitsBasin = false;
  private seq = 0;

  nextSeq(): number {
    return this.seq++;
  }

  /** For packets that are not sent every tick. Those that are spell their stamp out, which is faster. */
  stamp(source: packets.Source, eventT = this.nowMs): packets.Stamp {
    return {
      source,
      seq: this.seq++,
      cycle: this.cycle,
      epoch: this.epoch,
      t: this.nowMs,
      eventT,
      valid: true,
    };
  }

  /** Spreading the stamp instead would have V8 make a hidden class for each packet, and fill the old heap. */
  packet<const Fields extends object>(
    source: packets.Source,
    fields: Fields,
    eventT?: number,
  ): packets.Stamp & Fields {
    return Object.assign(this.stamp(source, eventT), fields);
  }

  complete(): void {
    for (const stream of Object.values(this)) if (stream instanceof Subject) stream.complete();
  }
}
