import type { ReasonCode } from "../../../machines/reasons.ts";

/** One limit that the recorded motion would meet. */
export interface Bind {
  readonly code: ReasonCode;
  /** A joint, the tool, or two things that come too near. */
  readonly subject: string;
  readonly card: string;
  /** How many samples meet it, and their share of all. */
  readonly samples: number;
  readonly share: number;
  /** The limit in force, and what it would have to be for the worst sample. */
  readonly limit: number;
  readonly needed: number;
  readonly unit: string;
  /** Where the worst sample is. */
  readonly episode: number;
  readonly atS: number;
}

type Excess = Pick<Bind, "code" | "subject" | "limit" | "needed" | "unit">;

/** Counts each limit's excesses, and keeps the worst. */
export class Tally {
  samples = 0;
  /** Where the samples being judged are. */
  place = { card: "", episode: 0, atS: 0 };
  private readonly rows = new Map<string, Omit<Bind, "share">>();

  add(excess: Excess): void {
    const { code, subject, limit, needed } = excess;
    // The two ends of a range are two limits.
    const key = `${code} ${subject} ${this.place.card} ${needed > limit}`;
    const row = this.rows.get(key);
    const isWorst = !row || Math.abs(needed - limit) > Math.abs(row.needed - row.limit);
    this.rows.set(key, {
      ...(isWorst ? { ...excess, ...this.place } : row),
      samples: (row?.samples ?? 0) + 1,
    });
  }

  /** The most frequent first. */
  binds(): Bind[] {
    const binds = Array.from(this.rows.values(), (row) => ({ ...row, share: row.samples / this.samples }));
    return binds.sort((a, b) => b.samples - a.samples);
  }
}
