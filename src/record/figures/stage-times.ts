import type { ChunkEnvelope } from "../../../actors/inputs.ts";
import { judgeBudget, type TimingBudget } from "./budget.ts";
import { Distribution, type Spread } from "./distribution.ts";

/** The times of one chunk on its way through the core. */
export interface Journey {
  readonly envelope: ChunkEnvelope;
  readonly arrivedAt: number;
  readonly ruledAt: number;
  /** Null for a chunk from which no command was made. */
  readonly sentAt: number | null;
}

/** One card's timing budget, chunk by chunk. */
export class StageTimes {
  private readonly sensing = new Distribution();
  private readonly roundTrip = new Distribution();
  private readonly observationTransport = new Distribution();
  private readonly inference = new Distribution();
  private readonly actionTransport = new Distribution();
  private readonly queue = new Distribution();
  private readonly projection = new Distribution();
  private readonly controller = new Distribution();
  private readonly whole = new Distribution();

  add({ envelope, arrivedAt, ruledAt, sentAt }: Journey): void {
    const { requestedAt, inferenceStartAt, inferenceEndAt, receivedAt } = envelope;
    const observedAt = envelope.observedAt - envelope.clockUncertaintyMs;
    this.sensing.add(requestedAt - observedAt);
    this.roundTrip.add(receivedAt - requestedAt);
    if (inferenceStartAt !== null && inferenceEndAt !== null) {
      this.observationTransport.add(inferenceStartAt - requestedAt);
      this.inference.add(inferenceEndAt - inferenceStartAt);
      this.actionTransport.add(receivedAt - inferenceEndAt);
    }
    this.queue.add(arrivedAt - receivedAt);
    this.projection.add(ruledAt - arrivedAt);
    if (sentAt !== null) this.controller.add(sentAt - ruledAt);
    this.whole.add((sentAt ?? ruledAt) - observedAt);
  }

  /** Null before the first chunk. */
  budget(limitMs: number): TimingBudget | null {
    if (this.whole.count === 0) return null;
    const { sensing, roundTrip, observationTransport, inference, actionTransport } = this;
    const { queue, projection, controller } = this;
    // The round trip can be split only if the server stamped every chunk.
    const server =
      inference.count === roundTrip.count
        ? { observationTransport, inference, actionTransport }
        : { roundTrip };
    const stages: Record<string, Spread> = {};
    for (const [name, stage] of Object.entries({ sensing, ...server, queue, projection, controller })) {
      const spread = stage?.spread();
      if (spread) stages[name] = spread;
    }
    return judgeBudget(stages, this.whole.spread(), limitMs);
  }
}
