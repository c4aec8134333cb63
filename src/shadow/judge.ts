import type { Cell } from "../../actors/cell/cell.ts";
import type { ChunkEnvelope } from "../../actors/inputs.ts";
import type { ChunkPacket, RequestPacket } from "../../actors/packets.ts";
import { Bench } from "../check/policy/bench.ts";
import type { Journey } from "../record/figures/stage-times.ts";

/** One policy's reply to a live observation. */
export interface Answer {
  readonly request: RequestPacket;
  readonly envelope: ChunkEnvelope;
  readonly latencyMs: number;
}

export interface Judgement {
  readonly ruling: ChunkPacket;
  readonly journey: Journey;
  /** How far the arm would have fallen behind the chunk's own schedule. Null if none of it would be played. */
  readonly slowedByMs: number | null;
  /** One position for each joint and action. Null if admission refused them, and for offered poses. */
  readonly targets: Float64Array | null;
}

/** The same reply, with the same ages, as an answer to the bench's own request. */
function readdressed({ envelope, request: live }: Answer, request: RequestPacket): ChunkEnvelope {
  const shift = (atMs: number): number => atMs - live.t + request.t;
  const { inferenceStartAt, inferenceEndAt } = envelope;
  return {
    ...envelope,
    queueEpoch: envelope.queueEpoch - live.epoch + request.epoch,
    fingerprint: request.fingerprint,
    requestCycle: request.cycle,
    requestedAt: request.t,
    observedAt: shift(envelope.observedAt),
    inferenceStartAt: inferenceStartAt === null ? null : shift(inferenceStartAt),
    inferenceEndAt: inferenceEndAt === null ? null : shift(inferenceEndAt),
    firstActionAt: shift(envelope.firstActionAt),
    lastActionAt: shift(envelope.lastActionAt),
  };
}

/** Lets the bench's arm, which reads `pose`, follow the admitted chunk to its end. */
function playOut(bench: Bench, pose: number[]): number | null {
  const { bus } = bench.session.core;
  let startMs: number | null = null;
  let slowedByMs: number | null = null;
  let lastProgressMs = Number.NaN;
  let playing = true;
  bus.command$.subscribe(({ sent }) => Object.assign(pose, sent));
  bus.step$.subscribe((step) => {
    playing = step.playing;
    if (!playing || step.progressMs === lastProgressMs) return;
    lastProgressMs = step.progressMs;
    startMs ??= step.t - step.progressMs;
    slowedByMs = Math.max(slowedByMs ?? 0, step.t - step.progressMs - startMs);
  });
  bench.until(() => !playing);
  return slowedByMs;
}

function judgeOn(bench: Bench, answer: Answer, pose: number[]): Judgement {
  const { session } = bench;
  const { envelope, latencyMs } = answer;
  let targets: Float64Array | null = null;
  const tickUntil = (happened: () => unknown, waitMs = 0): void => {
    const stuck = bench.until(happened, waitMs);
    if (stuck) throw new Error(stuck.message);
  };
  session.core.bus.proposal$.subscribe(({ route }) => {
    targets ??= route.points.slice(0, route.count * pose.length);
  });
  session.deliver({ type: "policy.ready", identity: envelope }, 0);
  tickUntil(() => bench.request);
  const request = bench.request as RequestPacket;
  session.deliver({ type: "chunk", envelope: readdressed(answer, request) }, request.t + latencyMs);
  tickUntil(() => bench.journey, latencyMs);
  const [ruling, journey] = [bench.ruling as ChunkPacket, bench.journey as Journey];
  return { ruling, journey, targets, slowedByMs: journey.sentAt === null ? null : playOut(bench, pose) };
}

/** What a core of its own makes of a reply, for an arm that stands where the live one was observed. */
export function judge(cell: Cell, answer: Answer): Judgement {
  const { skill, card, fingerprint } = answer.request;
  const pose = [...fingerprint.q];
  const bench = new Bench({ cell, skill, card, pose, frames: {} });
  try {
    return judgeOn(bench, answer, pose);
  } finally {
    bench.session.core.close();
  }
}
