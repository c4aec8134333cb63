import type { EpisodePacket, EpisodeResult } from "../../actors/packets.ts";
import type { Truth } from "../sim/simulator.ts";

/** The record has them all. */
const MAX_LISTED = 1000;

export interface EpisodesSummary {
  readonly planned: number;
  /** How many began. Each of these has a verdict. */
  readonly run: number;
  readonly counts: Readonly<Record<EpisodeResult["verdict"], number>>;
  /** Successes over all that began. Null if none did. */
  readonly successRate: number | null;
  /** The first thousand, each with what had really happened in the built-in simulator. */
  readonly list: readonly (EpisodeResult & { readonly truth: Truth | null })[];
}

/** A run's verdicts, in bounded memory. */
export class EpisodeTally {
  private readonly counts = { success: 0, failure: 0, unknown: 0, aborted: 0 };
  private readonly list: EpisodesSummary["list"][number][] = [];
  private run = 0;

  constructor(private readonly planned: number) {}

  add({ number, verdict, decidedBy, reason, prompt, timeMs }: EpisodePacket, truth: Truth | null): void {
    this.run++;
    this.counts[verdict]++;
    if (this.run <= MAX_LISTED) this.list.push({ number, verdict, decidedBy, reason, prompt, timeMs, truth });
  }

  summary(): EpisodesSummary {
    const { planned, run, counts, list } = this;
    const successRate = run > 0 ? counts.success / run : null;
    return { planned, run, counts: { ...counts }, successRate, list: [...list] };
  }
}
