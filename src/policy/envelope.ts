import { hash } from "node:crypto";
import { z } from "zod";
import type { ChunkEnvelope, PolicyIdentity } from "../../actors/inputs.ts";
import type { RequestPacket } from "../../actors/packets.ts";

/** Larger replies are refused by their shape alone, without being copied. */
const MAX_COUNT = 1000;
const MAX_WIDTH = 256;

const text = z.string().max(200).optional();
const whole = z.int().nonnegative().optional();
const duration = z.number().nonnegative().optional();
const score = z.number().optional();

export const replySchema = z.object({
  actions: z.unknown(),
  chunkId: text,
  sequence: whole,
  checkpoint: text,
  configHash: text,
  skillVersion: text,
  phase: text,
  mode: text,
  calibrationEpoch: whole,
  queueEpoch: whole,
  maxObservationAgeMs: duration,
  maxActionAgeMs: duration,
  replacement: z.literal("replace").optional(),
  fallbackId: z.literal("purge").optional(),
  confidence: score,
  outOfDistribution: score,
  inferenceMs: duration,
  latencyMs: duration,
});

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

const flatSchema = z.object({
  data: z.custom<ArrayLike<unknown>>(isList),
  shape: z.tuple([z.int().nonnegative(), z.int().nonnegative()]),
});

type Matrix = Pick<ChunkEnvelope, "actions" | "count" | "width">;

/** Anything but a number becomes NaN. A plain conversion would turn null into a valid zero. */
function matrix(count: number, width: number, at: (row: number, column: number) => unknown): Matrix {
  if (width < 0 || count > MAX_COUNT || width > MAX_WIDTH)
    return { actions: new Float64Array(), count, width };
  const actions = new Float64Array(count * width);
  for (let row = 0; row < count; row++) {
    for (let column = 0; column < width; column++) {
      const value = at(row, column);
      actions[row * width + column] = typeof value === "number" ? value : Number.NaN;
    }
  }
  return { actions, count, width };
}

function readActions(actions: unknown): Matrix {
  if (Array.isArray(actions)) {
    const width = isList(actions[0]) ? actions[0].length : 0;
    // Unlike `every`, this also visits the holes of a sparse array.
    const even =
      actions.length > MAX_COUNT || actions.findIndex((row) => !isList(row) || row.length !== width) < 0;
    return matrix(actions.length, even ? width : -1, (row, column) => actions[row][column]);
  }
  const flat = flatSchema.safeParse(actions);
  if (!flat.success) throw new Error("its reply holds no list of actions");
  const { data, shape } = flat.data;
  const [count, width] = shape;
  return matrix(
    count,
    data.length === count * width ? width : -1,
    (row, column) => data[row * width + column],
  );
}

/** The edge: checks a reply once, and wraps it in the context of its request. It has not yet arrived. */
export function envelopeOf(
  reply: unknown,
  request: RequestPacket,
  identity: PolicyIdentity,
): { envelope: ChunkEnvelope; latencyMs: number } {
  const hasFields = typeof reply === "object" && reply !== null && "actions" in reply;
  const parsed = replySchema.safeParse(hasFields ? reply : { actions: reply });
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw new Error(`its reply has a bad ${path.join(".")} (${message})`);
  }
  const fields = parsed.data;
  const { actions, count, width } = readActions(fields.actions);
  const stepMs = 1000 / request.actionRateHz;
  const envelope: ChunkEnvelope = {
    chunkId: fields.chunkId ?? `C${request.sequence}`,
    sequence: fields.sequence ?? request.sequence,
    payloadHash: hash("sha256", new Uint8Array(actions.buffer)).slice(0, 16),
    checkpoint: fields.checkpoint ?? identity.checkpoint,
    configHash: fields.configHash ?? identity.configHash,
    skillVersion: fields.skillVersion ?? request.skillVersion,
    phase: fields.phase ?? request.card,
    mode: fields.mode ?? request.mode,
    calibrationEpoch: fields.calibrationEpoch ?? request.calibrationEpoch,
    // A server may own up to an older epoch. It can never claim a newer one for an old request.
    queueEpoch: Math.min(fields.queueEpoch ?? Infinity, request.epoch),
    fingerprint: request.fingerprint,
    requestCycle: request.cycle,
    observedAt: request.eventT,
    requestedAt: request.t,
    clockDomain: "runtime",
    clockUncertaintyMs: 0,
    inferenceStartAt: fields.inferenceMs === undefined ? null : request.t,
    inferenceEndAt: fields.inferenceMs === undefined ? null : request.t + fields.inferenceMs,
    serverSentAt: null,
    receivedAt: request.t,
    firstActionAt: request.eventT + stepMs,
    lastActionAt: request.eventT + count * stepMs,
    maxObservationAgeMs: fields.maxObservationAgeMs ?? null,
    maxActionAgeMs: fields.maxActionAgeMs ?? null,
    replacement: fields.replacement ?? null,
    fallbackId: fields.fallbackId ?? null,
    confidence: fields.confidence ?? null,
    outOfDistribution: fields.outOfDistribution ?? null,
    actions,
    count,
    width,
  };
  return { envelope, latencyMs: fields.latencyMs ?? 0 };
}
