import { DEFAULT_CHUNK_TERMS } from "../../../actors/cell/actions.ts";
import type { Card } from "../../../actors/cell/resolve-skill.ts";
import type { ChunkPacket, CommandPacket, StatePacket, Verdict } from "../../../actors/packets.ts";
import type { TimingBudget } from "./budget.ts";
import { type ContactFigures, ContactTally } from "./contact-tally.ts";
import { DISTANCE_STEPS, Distribution, type Spread } from "./distribution.ts";
import { StageTimes } from "./stage-times.ts";

/** A figure with no samples is null. */
export interface CardFigures {
  /** Null for what happened while no card was in force. */
  readonly card: string | null;
  readonly timeMs: number;
  readonly proposals: number;
  readonly verdicts: Readonly<Record<Verdict, number>>;
  /** By reason. One chunk can have several. */
  readonly rejections: Readonly<Record<string, number>>;
  /** The largest joint difference between proposed and projected, in rad or m. */
  readonly projectionDistance: Spread | null;
  readonly largeProjectionShare: number;
  readonly actionAgeMs: Spread | null;
  readonly missedDeadlines: number;
  readonly queueMs: Spread | null;
  readonly fallbackLatencyMs: Spread | null;
  readonly recoveries: number;
  readonly takeoverLatencyMs: Spread | null;
  readonly wrenchAgeMs: Spread | null;
  /** From the card's first wrench, which takes out the sensor's bias and the load. */
  readonly peakForceChangeN: number | null;
  readonly contact: ContactFigures | null;
  readonly budget: TimingBudget | null;
}

/** A projection is large from this share of the card's `maxBend` on. */
export const LARGE_SHARE_OF_BEND = 0.5;

export function projectionDistanceOf(
  proposed: readonly number[],
  projected: readonly number[],
  isGripper: readonly boolean[],
): number {
  let distance = 0;
  for (let joint = 0; joint < projected.length; joint++) {
    const gap = Math.abs(proposed[joint] - projected[joint]);
    // A gripper that is asked to close past its limit is ordinary.
    if (gap > distance && !isGripper[joint]) distance = gap;
  }
  return distance;
}

/** Gathers one card's figures. */
export class CardTally {
  timeMs = 0;
  missedDeadlines = 0;
  recoveries = 0;
  readonly fallbackLatencyMs = new Distribution();
  readonly takeoverLatencyMs = new Distribution();
  readonly contact = new ContactTally();
  readonly stageTimes = new StageTimes();
  private readonly verdicts = { accepted: 0, trimmed: 0, blended: 0, ignored: 0, rejected: 0 };
  private readonly rejections: Record<string, number> = {};
  private readonly projectionDistance = new Distribution(DISTANCE_STEPS);
  private readonly actionAgeMs = new Distribution();
  private readonly queueMs = new Distribution();
  private readonly wrenchAgeMs = new Distribution();
  private readonly terms: Card["chunks"];
  private largeProjections = 0;
  private firstWrench: readonly number[] | null = null;
  private peakSquaredForce = 0;

  constructor(
    private readonly card: Card | null,
    private readonly isGripper: readonly boolean[],
  ) {
    this.terms = card?.chunks ?? DEFAULT_CHUNK_TERMS;
  }

  addState({ wrench, wrenchT, t }: StatePacket): void {
    if (wrench === null) return;
    this.wrenchAgeMs.add(t - wrenchT);
    this.firstWrench ??= wrench;
    let squaredForce = 0;
    for (let axis = 0; axis < 3; axis++) {
      const change = wrench[axis] - this.firstWrench[axis];
      squaredForce += change * change;
    }
    if (squaredForce > this.peakSquaredForce) this.peakSquaredForce = squaredForce;
  }

  addCommand(command: CommandPacket): void {
    const { proposed, projected, observedAt } = command;
    if (observedAt !== null) this.actionAgeMs.add(command.t - observedAt);
    if (command.holder === "proposer") this.queueMs.add(command.queueMs);
    if (proposed !== null && projected !== null) this.addProjection(proposed, projected);
  }

  addChunk({ verdict, reasons }: ChunkPacket): void {
    this.verdicts[verdict]++;
    if (verdict !== "rejected") return;
    for (const code of reasons) this.rejections[code] = (this.rejections[code] ?? 0) + 1;
  }

  figures(): CardFigures {
    return {
      card: this.card?.name ?? null,
      timeMs: this.timeMs,
      proposals: Object.values(this.verdicts).reduce((sum, count) => sum + count),
      verdicts: { ...this.verdicts },
      rejections: { ...this.rejections },
      projectionDistance: this.projectionDistance.spread(),
      largeProjectionShare: this.largeProjections / Math.max(this.projectionDistance.count, 1),
      actionAgeMs: this.actionAgeMs.spread(),
      missedDeadlines: this.missedDeadlines,
      queueMs: this.queueMs.spread(),
      fallbackLatencyMs: this.fallbackLatencyMs.spread(),
      recoveries: this.recoveries,
      takeoverLatencyMs: this.takeoverLatencyMs.spread(),
      wrenchAgeMs: this.wrenchAgeMs.spread(),
      peakForceChangeN: this.firstWrench && Math.sqrt(this.peakSquaredForce),
      contact: this.contact.figures(),
      budget: this.stageTimes.budget(this.terms.maxObservationAgeMs),
    };
  }

  private addProjection(proposed: readonly number[], projected: readonly number[]): void {
    const distance = projectionDistanceOf(proposed, projected, this.isGripper);
    this.projectionDistance.add(distance);
    if (distance >= this.terms.maxBend * LARGE_SHARE_OF_BEND) this.largeProjections++;
  }
}
