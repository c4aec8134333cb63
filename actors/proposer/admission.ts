import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import type { Card, Skill } from "../cell/resolve-skill.ts";
import type { ChunkEnvelope, PolicyIdentity } from "../inputs.ts";
import { brief } from "../numbers.ts";

/** What a chunk must still be true of. */
export interface Present {
  readonly nowMs: number;
  readonly card: Card;
  /** Null while admission is closed. */
  readonly epoch: number | null;
  /** Of the last lease granted, to whichever holder. */
  readonly latestEpoch: number;
  /** The highest sequence seen in that epoch. */
  readonly sequence: number;
  /** When a touch last began or ended. */
  readonly touchChangedAtMs: number;
  readonly gripped: boolean;
  /** Whether the gripper has been told to move since the chunk's observation. */
  readonly gripperMoved: boolean;
}

/** The last moment at which any of the chunk's actions may be sent. */
export function expiryOf(chunk: ChunkEnvelope, card: Card): number {
  const maxAgeMs = Math.min(card.chunks.maxActionAgeMs, chunk.maxActionAgeMs ?? Infinity);
  return chunk.observedAt - chunk.clockUncertaintyMs + maxAgeMs;
}

export function checkIdentity(
  { checkpoint, configHash }: PolicyIdentity,
  skillVersion: string,
  cell: Cell,
  skill: Skill,
): Finding[] {
  const fits = (row: { checkpoint?: string; configHash?: string; skillVersion?: string }): boolean =>
    (row.checkpoint ?? checkpoint) === checkpoint &&
    (row.configHash ?? configHash) === configHash &&
    (row.skillVersion ?? skillVersion) === skillVersion;
  const forSkill = {
    checkpoint: skill.checkpoint,
    configHash: skill.configHash,
    skillVersion: skill.version,
  };
  if (fits(forSkill) && (cell.policy.allow?.some(fits) ?? true)) return [];
  const tuple = `Checkpoint "${checkpoint}" with config "${configHash}" and skill version ${skillVersion}`;
  return [
    {
      code: "NOT_ALLOWLISTED",
      subject: checkpoint,
      message: `${tuple} is not allowed to drive ${skill.name}.`,
    },
  ];
}

function checkContext(chunk: ChunkEnvelope, present: Present, cell: Cell): Finding[] {
  const { card, epoch, latestEpoch } = present;
  const findings: Finding[] = [];
  const expect = (code: ReasonCode, what: string, made: string | number, now: string | number): void => {
    if (made === now) return;
    const numbers = typeof made === "number" && typeof now === "number" ? { value: made, bound: now } : {};
    findings.push({
      code,
      ...numbers,
      message: `${chunk.chunkId} was made for ${what} ${made}, and it is ${now}.`,
    });
  };
  expect("PHASE_MISMATCH", "phase", chunk.phase, card.name);
  expect("MODE_MISMATCH", "mode", chunk.mode, card.mode);
  expect("CALIBRATION_MISMATCH", "calibration", chunk.calibrationEpoch, cell.robot.calibrationEpoch);
  expect("OLD_QUEUE_EPOCH", "epoch", chunk.queueEpoch, latestEpoch);
  if (epoch === null && chunk.queueEpoch === latestEpoch) {
    const message = `${chunk.chunkId} was made for epoch ${latestEpoch}, which takes no more chunks.`;
    findings.push({ code: "OLD_QUEUE_EPOCH", value: latestEpoch, bound: latestEpoch + 1, message });
  }
  if (chunk.queueEpoch === epoch && chunk.sequence <= present.sequence) {
    const message = `${chunk.chunkId} has sequence ${chunk.sequence}, and ${present.sequence} came before it.`;
    findings.push({ code: "REORDERED", value: chunk.sequence, bound: present.sequence, message });
  }
  return findings;
}

function checkAge(chunk: ChunkEnvelope, { nowMs, card }: Present): Finding[] {
  const findings: Finding[] = [];
  const value = nowMs - chunk.observedAt + chunk.clockUncertaintyMs;
  const tooOld = (code: ReasonCode, what: string, bound: number): void => {
    const message = `${chunk.chunkId}: its observation is ${brief(value)} ms old, the limit for ${what} is ${brief(bound)} ms.`;
    findings.push({ code, value, bound, message });
  };
  const maxObservationAgeMs = Math.min(
    card.chunks.maxObservationAgeMs,
    chunk.maxObservationAgeMs ?? Infinity,
  );
  if (value > maxObservationAgeMs) tooOld("STALE_OBSERVATION", "an arrival", maxObservationAgeMs);
  const leftMs = expiryOf(chunk, card) - nowMs;
  if (leftMs <= 0) tooOld("STALE_ACTION", "an action", value + leftMs);
  return findings;
}

/** Only this epoch's own commands explain a touch or a grip. A touch counts even if it is over again. */
function checkFingerprint(chunk: ChunkEnvelope, present: Present): Finding[] {
  const sameEpoch = chunk.queueEpoch === present.epoch;
  const diverged = (subject: string, changed: boolean, explained: boolean): Finding[] => {
    if (!changed || (sameEpoch && explained)) return [];
    const message = `${chunk.chunkId}: the ${subject} has changed since its observation.`;
    return [{ code: "STATE_DIVERGED", subject, message }];
  };
  return [
    ...diverged("contact", present.touchChangedAtMs > chunk.requestedAt, present.card.touch.length > 0),
    ...diverged("grip", chunk.fingerprint.gripped !== present.gripped, present.gripperMoved),
  ];
}

/** A score can ask for a hold or a person. It never allows anything. */
function checkScores({ confidence, outOfDistribution, chunkId }: ChunkEnvelope, { chunks }: Card): Finding[] {
  const finding = (code: ReasonCode, what: string, value: number, bound: number): Finding => ({
    code,
    value,
    bound,
    message: `${chunkId}: its ${what} is ${brief(value)}, the limit is ${bound}.`,
  });
  const { minConfidence: least, maxOutOfDistribution: most } = chunks;
  const findings: Finding[] = [];
  if (confidence !== null && least !== null && confidence < least) {
    findings.push(finding("LOW_CONFIDENCE", "confidence", confidence, least));
  }
  if (outOfDistribution !== null && most !== null && outOfDistribution > most) {
    findings.push(finding("OUT_OF_DISTRIBUTION", "out-of-distribution score", outOfDistribution, most));
  }
  return findings;
}

/** Every reason, apart from its actions, why a chunk is no longer true of the world. */
export function checkEnvelope(chunk: ChunkEnvelope, present: Present, cell: Cell, skill: Skill): Finding[] {
  return [
    ...checkContext(chunk, present, cell),
    ...checkIdentity(chunk, chunk.skillVersion, cell, skill),
    ...checkAge(chunk, present),
    ...checkFingerprint(chunk, present),
    ...checkScores(chunk, present.card),
  ];
}
