import { setImmediate } from "node:timers/promises";
import { TOPICS, type Topic } from "../../../actors/packets.ts";
import { REASONS } from "../../../machines/reasons.ts";
import { explainCause } from "../../record/explain/explain-run.ts";
import type { FaultHistory, Occurrence } from "../../record/explain/fault-history.ts";
import { MOST_TICKS } from "../../record/explain/stretch.ts";
import type { Message, RecordPackets } from "../../record/reader.ts";
import type { Summary } from "../../runtime/summary.ts";
import type { Cause } from "../protocol.ts";
import { howItRecovered, whatHappened, whatReinsDid } from "./cause-words.ts";
import type { ChunkStore } from "./chunk-store.ts";
import type { Digest } from "./digest.ts";

type Standing = Pick<FaultHistory, "cause" | "response">;

function causeOf({ t, code, card, advice }: Occurrence, what: string, response: string): Cause {
  return { t, code, card, what, response, advice };
}

/** Only the spell of compliant control that a diagnosis looks at. */
function contactBefore(store: ChunkStore, t: number): RecordPackets {
  const hasContact = store.holding(["contact"]);
  const places = store.table.between(t - (MOST_TICKS * 1000) / store.cell.robot.rateHz, t);
  async function* messages(topics: readonly Topic[] = TOPICS): AsyncGenerator<readonly Message[]> {
    for (const place of places.filter((_, at) => places.slice(at, at + 2).some(hasContact))) {
      yield store.skim(place, topics);
      await setImmediate();
    }
  }
  return { header: store.header, messages };
}

/** Why the run stopped, as `reins explain` has it. */
export class Causes {
  /** A diagnosis is too slow to repeat on every poll. */
  private last: { readonly key: string; readonly cause: Promise<Cause | null> } | null = null;

  constructor(
    private readonly store: ChunkStore,
    private readonly digest: Digest,
  ) {}

  standing(summary: Summary | null): Promise<Cause | null> {
    const { cause, response } = this.known(summary);
    const outcome = summary?.outcome ?? null;
    const key = JSON.stringify([cause?.code, cause?.t, cause?.message, response, outcome]);
    if (this.last?.key !== key) this.last = { key, cause: this.explain({ cause, response }, outcome) };
    return this.last.cause;
  }

  recovered(): Cause[] {
    return [...this.digest.history.recovered.values()].map((fault) =>
      causeOf(fault, whatHappened(fault), howItRecovered(fault)),
    );
  }

  /** Half a history may name a fault that the run came back from, so until it is whole only the seal is asked. */
  private known(summary: Summary | null): Standing {
    const { history, hasAllEvents } = this.digest;
    if (hasAllEvents && history.cause) return history;
    const sealed = summary?.cause;
    if (!sealed) return { cause: null, response: null };
    const unsaid = { count: 1, card: null, subject: null, value: null, bound: null };
    return { cause: { ...unsaid, advice: REASONS[sealed.code]?.advice ?? "", ...sealed }, response: null };
  }

  private async explain(standing: Standing, outcome: string | null): Promise<Cause | null> {
    const record = contactBefore(this.store, standing.cause?.t ?? 0);
    const { cause, endedIn, diagnosis } = await explainCause(record, standing, outcome);
    return cause && causeOf(cause, whatHappened(cause, diagnosis), whatReinsDid(endedIn?.response));
  }
}
