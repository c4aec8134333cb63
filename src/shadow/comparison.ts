import type { Card } from "../../actors/cell/resolve-skill.ts";
import { CardTally, LARGE_SHARE_OF_BEND } from "../record/figures/card-tally.ts";
import { DISTANCE_STEPS, Distribution, type Spread } from "../record/figures/distribution.ts";
import type { CardFigures } from "../record/figures.ts";
import type { Judgement } from "./judge.ts";

export type Side = "candidate" | "approved";

/** What would have come of one policy's replies. A figure with no samples is null. */
interface SideFigures extends Pick<CardFigures, "proposals" | "verdicts" | "rejections" | "budget"> {
  readonly latencyMs: Spread | null;
  /** Of the admitted chunks, in rad or m. */
  readonly bentBy: Spread | null;
  /** How many were bent by half of `maxBend` or more. */
  readonly largeBends: number;
  /** How far the arm would have fallen behind a chunk's own schedule, from a standing start. */
  readonly slowedByMs: Spread | null;
  /** How many chunks each constraint would have bent or slowed. */
  readonly bindings: Readonly<Record<string, number>>;
}

export interface CardComparison extends Record<Side, SideFigures> {
  readonly card: string;
  /** For each observation, the largest gap between the two policies' targets for a joint, grippers aside. */
  readonly distance: Spread | null;
}

class SideTally {
  private readonly tally: CardTally;
  private readonly latencyMs = new Distribution();
  private readonly bentBy = new Distribution(DISTANCE_STEPS);
  private readonly slowedByMs = new Distribution();
  private readonly bindings: Record<string, number> = {};
  private largeBends = 0;

  constructor(private readonly card: Card) {
    this.tally = new CardTally(card, []);
  }

  add({ ruling, journey, slowedByMs }: Judgement, latencyMs: number): void {
    this.tally.addChunk(ruling);
    this.tally.stageTimes.add(journey);
    this.latencyMs.add(latencyMs);
    if (slowedByMs === null) return;
    this.slowedByMs.add(slowedByMs);
    this.bentBy.add(ruling.bentBy);
    if (ruling.bentBy >= LARGE_SHARE_OF_BEND * this.card.chunks.maxBend) this.largeBends++;
    if (ruling.binding) this.bindings[ruling.binding] = (this.bindings[ruling.binding] ?? 0) + 1;
  }

  figures(): SideFigures {
    const { proposals, verdicts, rejections, budget } = this.tally.figures();
    return {
      ...{ proposals, verdicts, rejections, budget },
      latencyMs: this.latencyMs.spread(),
      bentBy: this.bentBy.spread(),
      largeBends: this.largeBends,
      slowedByMs: this.slowedByMs.spread(),
      bindings: { ...this.bindings },
    };
  }
}

/** Both policies' figures on one card, in bounded memory. */
export class Comparison {
  readonly candidate: SideTally;
  readonly approved: SideTally;
  readonly distance = new Distribution(DISTANCE_STEPS);

  constructor(private readonly card: Card) {
    this.candidate = new SideTally(card);
    this.approved = new SideTally(card);
  }

  figures(): CardComparison {
    return {
      card: this.card.name,
      candidate: this.candidate.figures(),
      approved: this.approved.figures(),
      distance: this.distance.spread(),
    };
  }
}

/** Over the actions that both chunks have. */
export function distanceBetween(a: Float64Array, b: Float64Array, isGripper: readonly boolean[]): number {
  const gap = (target: number, at: number): number =>
    isGripper[at % isGripper.length] ? 0 : Math.abs(target - b[at]);
  return a.subarray(0, b.length).reduce((most, target, at) => Math.max(most, gap(target, at)), 0);
}
