import type { Permit, PermitNews } from "../../../actors/authority/permit.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import type * as inputs from "../../../actors/inputs.ts";
import type * as packets from "../../../actors/packets.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { SPELLED_NUMBERS } from "./event-codec.ts";
import type { TickTopic } from "./layout.ts";

type JsonSchema = Readonly<Record<string, unknown>>;
type KeysOfAny<Union> = Union extends unknown ? keyof Union : never;
type Fields<Shape> = Record<KeysOfAny<Shape>, JsonSchema>;

const number = { type: "number" };
const string = { type: "string" };
const boolean = { type: "boolean" };
const answer = { anyOf: [boolean, { const: "unknown" }] };
const listOf = (items: JsonSchema): JsonSchema => ({ type: "array", items });
const orNull = (schema: JsonSchema): JsonSchema => ({ anyOf: [schema, { type: "null" }] });

/** Viewers map each of `properties` to one plain type, so unions are declared beside them. */
function object<Shape>(fields: Fields<Shape>): JsonSchema {
  const properties: Record<string, JsonSchema> = {};
  const unions: Record<string, JsonSchema> = {};
  for (const [name, schema] of Object.entries<JsonSchema>(fields)) {
    if (schema.anyOf) unions[`^${name}$`] = schema;
    else properties[name] = schema;
  }
  return { type: "object", properties, patternProperties: unions };
}

const stamp: Fields<packets.Stamp> = {
  source: string,
  seq: number,
  cycle: number,
  epoch: number,
  t: number,
  eventT: number,
  valid: boolean,
};
const finding: Fields<Finding> = {
  code: string,
  message: string,
  subject: string,
  value: number,
  bound: number,
};
const pose = object<Pose>({ position: listOf(number), quaternion: listOf(number) });
const fingerprint = object<inputs.Fingerprint>({
  q: listOf(number),
  touching: boolean,
  gripped: boolean,
  progressMs: number,
});

const envelope = object<inputs.ChunkEnvelope>({
  chunkId: string,
  sequence: number,
  payloadHash: string,
  checkpoint: string,
  configHash: string,
  skillVersion: string,
  phase: string,
  mode: string,
  calibrationEpoch: number,
  queueEpoch: number,
  fingerprint,
  requestCycle: number,
  observedAt: number,
  requestedAt: number,
  clockDomain: string,
  clockUncertaintyMs: number,
  inferenceStartAt: orNull(number),
  inferenceEndAt: orNull(number),
  serverSentAt: orNull(number),
  receivedAt: number,
  firstActionAt: number,
  lastActionAt: number,
  maxObservationAgeMs: orNull(number),
  maxActionAgeMs: orNull(number),
  replacement: orNull(string),
  fallbackId: orNull(string),
  confidence: orNull(number),
  outOfDistribution: orNull(number),
  actions: { anyOf: [listOf({ anyOf: [number, { enum: SPELLED_NUMBERS }] })] },
  count: number,
  width: number,
});

const input = object<inputs.Input>({
  type: string,
  report: object<inputs.ExecutorReport>({
    safeZero: boolean,
    lease: orNull(string),
    epoch: number,
    mode: string,
    fault: orNull(object<inputs.ExecutorReport["fault"]>({ code: string, message: string })),
  }),
  resource: string,
  afterCycle: number,
  steps: number,
  position: listOf(number),
  velocity: listOf(number),
  acceleration: listOf(number),
  code: string,
  message: string,
  why: string,
  request: object<inputs.HumanRequest>({
    action: string,
    space: string,
    velocity: listOf(number),
    forMs: number,
    verdict: string,
    prompt: string,
  }),
  owner: string,
  attended: boolean,
  chart: string,
  charts: { type: "array", items: string },
  event: object<{ type: string }>({ type: string }),
  identity: object<inputs.PolicyIdentity>({ checkpoint: string, configHash: string, verified: boolean }),
  tuple: object<inputs.InputOf<"policy.ready">["tuple"]>({ hash: string, proof: string }),
  epoch: number,
  news: object<inputs.ActionNews | PermitNews>({
    permit: object<Permit>({ bringup: string, configGeneration: number, robotEpoch: number, serial: number }),
    forMs: number,
    node: string,
    why: string,
    interrupted: boolean,
    kind: string,
    velocity: listOf(number),
    waypoints: listOf(listOf(number)),
    speed: number,
    text: string,
  }),
  sighting: object<inputs.Sighting>({ part: string, pose: orNull(pose), atMs: number }),
  inspection: object<inputs.Inspection>({
    atMs: number,
    holding: answer,
    featuresMatch: answer,
    regionEmpty: answer,
    trackId: orNull(string),
    gripperOpen: answer,
    inRegion: answer,
    movesWithGripper: answer,
  }),
  durable: string,
  history: orNull(
    object<inputs.InputOf<"mission.resumed">["history"]>({
      regionWasEmpty: answer,
      track: orNull(string),
      trackBroke: boolean,
    }),
  ),
  card: string,
  object: string,
  camera: string,
  hash: string,
  ageMs: number,
  envelope,
});

export const JSON_SCHEMAS: Record<Exclude<packets.Topic, TickTopic>, JsonSchema> = {
  chunk: object<packets.ChunkPacket>({
    ...stamp,
    chunkId: string,
    card: orNull(string),
    requestCycle: number,
    verdict: string,
    reasons: listOf(string),
    findings: listOf(object<Finding>(finding)),
    latencyMs: number,
    inferenceMs: orNull(number),
    skippedActions: number,
    bentBy: number,
    binding: orNull(string),
  }),
  transition: object<packets.TransitionPacket>({
    ...stamp,
    machine: string,
    from: string,
    to: string,
    fromPath: string,
    toPath: string,
    event: string,
    guard: string,
    facts: { type: "object", properties: {}, additionalProperties: { anyOf: [boolean, string] } },
    reasons: listOf(string),
  }),
  reason: object<packets.ReasonPacket>({
    ...stamp,
    ...finding,
    card: orNull(string),
    response: orNull(string),
  }),
  request: object<packets.RequestPacket>({
    ...stamp,
    sequence: number,
    wants: string,
    skill: string,
    skillVersion: string,
    prompt: string,
    card: string,
    phase: string,
    mode: string,
    calibrationEpoch: number,
    actionRateHz: number,
    episode: number,
    frames: listOf(
      object<packets.FrameNote>({
        camera: string,
        hash: string,
        atMs: number,
        calibration: string,
        missing: string,
      }),
    ),
    committed: orNull(
      object<NonNullable<packets.RequestPacket["committed"]>>({
        actions: listOf(listOf(number)),
        delaySteps: number,
      }),
    ),
    fingerprint,
    tool: pose,
    parts: { type: "object", properties: {}, additionalProperties: pose },
    basePose: orNull(listOf(number)),
    wrench: orNull(listOf(number)),
  }),
  input: object<packets.InputPacket>({ ...stamp, input }),
  episode: object<packets.EpisodePacket>({
    ...stamp,
    number,
    verdict: string,
    decidedBy: orNull(string),
    reason: orNull(string),
    prompt: string,
    timeMs: number,
  }),
};
