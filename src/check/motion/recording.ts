import type { Finding } from "../../../machines/reasons.ts";

/** Joint positions in SI units and the cell's order. */
export type Rows = readonly ArrayLike<number>[];

interface Piece {
  readonly episode: number;
  /** The time of the first row, from the start of the episode or run. */
  readonly atS: number;
  readonly rateHz: number;
}

/** Targets that follow one another, as a policy would send them. */
export interface Asked extends Piece {
  readonly kind: "asked";
  /** The card that they were made for, if the recording says. */
  readonly card: string | null;
  readonly targets: Rows;
  /** Where the arm was measured as each target was made, as far as that is known. */
  readonly observed: Rows;
}

/** What was sent to the servos, and what they measured at the same moments. */
export interface Followed extends Piece {
  readonly kind: "followed";
  readonly sent: Rows;
  readonly measured: Rows;
}

/** A chunk whose numbers the run refused. It is not motion that anybody meant. */
export interface Refused {
  readonly kind: "refused";
  readonly card: string;
  readonly finding: Finding;
}

/** Motion on disk. It can be read again and again, a bounded piece at a time. */
export interface Recording {
  readonly kind: "run" | "dataset";
  pieces(): AsyncIterable<Asked | Followed | Refused>;
}

/** The most rows in one piece. */
export const PIECE_ROWS = 3000;
