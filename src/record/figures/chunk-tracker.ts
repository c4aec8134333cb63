import type { ChunkEnvelope } from "../../../actors/inputs.ts";
import type { ChunkPacket, CommandPacket } from "../../../actors/packets.ts";
import type { Journey } from "./stage-times.ts";

/** Chunks that never get a verdict are forgotten, oldest first. */
const MAX_UNRULED = 64;

/** Follows each chunk from its arrival, through its verdict, to its first command. */
export class ChunkTracker {
  private readonly unruled: Pick<Journey, "envelope" | "arrivedAt">[] = [];
  private admitted: { readonly card: string | null; readonly journey: Journey } | null = null;

  constructor(private readonly onJourney: (card: string | null, journey: Journey) => void) {}

  onArrival(envelope: ChunkEnvelope, arrivedAt: number): void {
    if (this.unruled.push({ envelope, arrivedAt }) > MAX_UNRULED) this.unruled.shift();
  }

  onVerdict({ chunkId, verdict, card, t }: ChunkPacket): void {
    const index = this.unruled.findLastIndex(({ envelope }) => envelope.chunkId === chunkId);
    if (index < 0) return;
    const journey = { ...this.unruled.splice(index, 1)[0], ruledAt: t, sentAt: null };
    if (verdict === "rejected") this.onJourney(card, journey);
    else if (verdict !== "ignored") {
      this.settle(null);
      this.admitted = { card, journey };
    }
  }

  onCommand(command: CommandPacket): void {
    if (this.admitted === null) return;
    if (command.chunkId === this.admitted.journey.envelope.chunkId) this.settle(command.t);
    else if (command.card !== this.admitted.card) this.settle(null);
  }

  private settle(sentAt: number | null): void {
    if (this.admitted) this.onJourney(this.admitted.card, { ...this.admitted.journey, sentAt });
    this.admitted = null;
  }
}
