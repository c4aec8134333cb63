import type { Finding } from "../../machines/reasons.ts";
import type { Bus } from "../bus.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import type { Route } from "../motion/route.ts";
import type { ChunkPacket, ProposalPacket, RulingPacket, Verdict } from "../packets.ts";
import { expiryOf } from "./admission.ts";

/** An admitted chunk, for feasibility to check. */
export function proposalOf(bus: Bus, chunk: ChunkEnvelope, card: Card, route: Route): ProposalPacket {
  return bus.packet(
    "proposer",
    {
      epoch: chunk.queueEpoch,
      chunkId: chunk.chunkId,
      observedAt: chunk.observedAt,
      expiresAt: expiryOf(chunk, card),
      route,
      progressMs: chunk.fingerprint.progressMs,
      blend: card.chunks.merge === "blend" && chunk.replacement !== "replace",
      mayTrim: card.chunks.late === "trim",
      toolSpeedMps: card.toolSpeedMps,
    },
    chunk.observedAt,
  );
}

/** What became of a chunk, for the record. */
export function verdictOn(
  bus: Bus,
  chunk: ChunkEnvelope,
  verdict: Verdict,
  findings: readonly Finding[],
  ruling: Partial<RulingPacket> = {},
): ChunkPacket {
  const { inferenceStartAt: start, inferenceEndAt: end } = chunk;
  return bus.packet(
    "proposer",
    {
      chunkId: chunk.chunkId,
      card: bus.card,
      requestCycle: chunk.requestCycle,
      verdict,
      reasons: [...new Set(findings.map(({ code }) => code))],
      findings,
      latencyMs: chunk.receivedAt - chunk.observedAt,
      inferenceMs: start === null || end === null ? null : end - start,
      skippedActions: ruling.skippedActions ?? 0,
      bentBy: ruling.bentBy ?? 0,
      binding: ruling.binding ?? null,
    },
    chunk.observedAt,
  );
}
