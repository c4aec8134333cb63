import type { ChunkPacket, CommandPacket, StatePacket, TransitionPacket } from "../../actors/packets.ts";
import { entersState } from "../faults/spec.ts";
import type { Streams } from "../runtime/host-view.ts";
import type { Moment } from "./story.ts";

export type Tick = Pick<CommandPacket, "t" | "holder" | "lease" | "chunkId" | "binding"> & {
  readonly moved: boolean;
};

/** As much of a run as a story's expectations can speak of. */
export class Trace {
  readonly ticks: Tick[] = [];
  readonly chunks: ChunkPacket[] = [];
  readonly transitions: TransitionPacket[] = [];
  readonly messages: string[] = [];
  /** When the run was told to end. From then on the gate only brakes. */
  endedAtMs = Infinity;
  lastState: StatePacket | null = null;
  private lastSent: readonly number[] | null = null;

  constructor(streams: Streams) {
    streams.commands$.subscribe((command) => this.addTick(command));
    streams.chunks$.subscribe((chunk) => this.chunks.push(chunk));
    streams.transitions$.subscribe((transition) => this.transitions.push(transition));
    streams.reasons$.subscribe(({ message }) => this.messages.push(message));
    streams.inputs$.subscribe(({ input, t }) => {
      if (input.type === "end") this.endedAtMs = t;
    });
    streams.states$.subscribe((state) => {
      this.lastState = state;
    });
  }

  /** In ms. Infinite for a state that has not been entered. */
  timeOf({ at, afterS }: Moment): number {
    const atMs = typeof at === "number" ? 1000 * at : this.transitions.find((one) => entersState(one, at))?.t;
    return (atMs ?? Infinity) + 1000 * afterS;
  }

  private addTick({ t, holder, lease, chunkId, binding, sent }: CommandPacket): void {
    const moved = this.lastSent?.some((position, joint) => position !== sent[joint]) ?? false;
    this.lastSent = sent;
    this.ticks.push({ t, holder, lease, chunkId, binding, moved });
  }
}
