import type { Finding } from "../../machines/reasons.ts";
import type { ChunkEnvelope } from "../inputs.ts";

const REMEMBERED = 256;

/** The chunks seen lately, so that a repeat has no second effect. */
export class SeenChunks {
  private readonly payloads = new Map<string, string>();

  /** Remembers the chunk, and says whether it is new, a repeat, or another chunk under a used id. */
  add({ chunkId, payloadHash, queueEpoch }: ChunkEnvelope): "new" | "repeat" | Finding {
    // A server that restarts counts from the start again, under a new epoch.
    const key = `${queueEpoch} ${chunkId}`;
    const earlier = this.payloads.get(key);
    if (earlier === payloadHash) return "repeat";
    if (earlier !== undefined) {
      const message = `${chunkId} came again with payload ${payloadHash}, after ${earlier}.`;
      return { code: "CONFLICTING_DUPLICATE", subject: chunkId, message };
    }
    this.payloads.set(key, payloadHash);
    if (this.payloads.size > REMEMBERED) this.payloads.delete(this.payloads.keys().next().value as string);
    return "new";
  }
}
