import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card } from "../../../actors/cell/resolve-skill.ts";
import { brief } from "../../../actors/numbers.ts";
import { playedCount } from "../../../actors/proposer/action-decoder.ts";
import { SEAM_MS } from "../../../actors/proposer/asking.ts";
import type { TimingBudget } from "../../record/figures/budget.ts";
import { Distribution, type Spread } from "../../record/figures/distribution.ts";
import { StageTimes } from "../../record/figures/stage-times.ts";
import { type Remark, remarkOn, roundedUp } from "../remark.ts";
import type { Trial } from "./trial.ts";

/** A few trials miss the tail, and no sensor was read, so a proposed limit leaves this much room. */
const TAIL_FACTOR = 1.5;
const SENSING_MS = 50;
/** A chunk that the guard slows lasts longer. */
const SLOWING_FACTOR = 1.25;

export interface CardTiming {
  /** Apart from the rest, since servers warm up. */
  readonly firstCallMs: number;
  readonly latencyMs: Spread;
  /** The shortest chunk. `durationMs` is of the actions that the card plays, and null for offered poses. */
  readonly chunk: { readonly count: number; readonly width: number; readonly durationMs: number | null };
  /** Null where pauses are no fault. `lastsMs` is the chunk's duration, cut to the action age limit. */
  readonly seam: { readonly lastsMs: number; readonly neededMs: number; readonly unbroken: boolean } | null;
  /** Without sensing, which takes a robot. */
  readonly budget: TimingBudget;
  readonly proposed: { readonly maxObservationAgeMs: number; readonly maxActionAgeMs: number };
}

export function timingOf(card: Card, first: Trial, trials: readonly Trial[]): CardTiming {
  const [latency, stages] = [new Distribution(), new StageTimes()];
  for (const { latencyMs, journey } of trials) {
    latency.add(latencyMs);
    stages.add(journey);
  }
  const latencyMs = latency.spread() as Spread;
  const budget = stages.budget(card.chunks.maxObservationAgeMs) as TimingBudget;
  const { sensing: _, ...measuredStages } = budget.stages;
  const shortest = trials
    .map(({ journey }) => journey.envelope)
    .reduce((a, b) => (b.count < a.count ? b : a));
  const durationMs = card.offer ? null : (1000 * playedCount(shortest, card)) / card.actions.rateHz;
  const lastsMs = Math.min(durationMs ?? 0, card.chunks.maxActionAgeMs);
  const neededMs = 2 * latencyMs.p95 + SEAM_MS;
  const maxObservationAgeMs = roundedUp(TAIL_FACTOR * Math.max(budget.neededMs, latencyMs.max) + SENSING_MS);
  return {
    firstCallMs: first.latencyMs,
    latencyMs,
    chunk: { count: shortest.count, width: shortest.width, durationMs },
    seam: card.offer || card.chunks.synchronous ? null : { lastsMs, neededMs, unbroken: lastsMs >= neededMs },
    budget: { ...budget, stages: measuredStages },
    proposed: {
      maxObservationAgeMs,
      maxActionAgeMs: roundedUp(maxObservationAgeMs + SLOWING_FACTOR * (durationMs ?? 0)),
    },
  };
}

/** What the times mean for a run. `ageFix` is the YAML of the proposed age limits. */
export function* timingRemarks(cell: Cell, timing: CardTiming, ageFix: string): Iterable<Remark> {
  const { firstCallMs, latencyMs, chunk, seam, budget, proposed } = timing;
  if (!budget.passed) {
    const message = `The timing budget has no margin: it needs ${brief(budget.neededMs)} ms of ${budget.limitMs} ms.`;
    yield remarkOn({ code: "STALE_OBSERVATION", message }, { fix: ageFix });
  } else if (firstCallMs > budget.limitMs) {
    const message = `The first call took ${brief(firstCallMs)} ms, and the limit is ${budget.limitMs} ms.`;
    const advice = "A run drops that chunk and asks again. Warm the server up to avoid the wait.";
    yield remarkOn({ code: "STALE_OBSERVATION", message }, { level: "warning", advice });
  }
  if (latencyMs.max > cell.policy.replyTimeoutMs) {
    const message = `A reply took ${brief(latencyMs.max)} ms, and a run gives up after ${cell.policy.replyTimeoutMs} ms.`;
    const fix = `policy: {replyTimeoutMs: ${proposed.maxObservationAgeMs}}`;
    yield remarkOn({ code: "POLICY_TIMEOUT", message }, { fix });
  }
  if (seam && !seam.unbroken) {
    const message = `The arm would stop and go. A chunk lasts ${brief(seam.lastsMs)} ms, and unbroken motion needs 2 × ${brief(latencyMs.p95)} + ${SEAM_MS} = ${brief(seam.neededMs)} ms.`;
    const fix = (chunk.durationMs ?? 0) >= seam.neededMs ? ageFix : null;
    yield remarkOn({ code: "QUEUE_DRY", message }, { level: "warning", fix });
  }
}
