import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type Cell, cellSchema } from "../../actors/cell/cell.ts";
import type { ChunkEnvelope, Input } from "../../actors/inputs.ts";
import type * as packets from "../../actors/packets.ts";
import { REASONS, type ReasonCode, type Response } from "../../machines/reasons.ts";
import { type Message, openRecord, type RunRecord } from "../../src/record/reader.ts";
import { openRecorder, type RecordHeader } from "../../src/record/recorder.ts";

const skills = { pick: { version: "1.0.0", cards: [{ name: "reach" }, { name: "place" }] } };

/** A record only carries its cell, so this one needs no model. */
export const header: RecordHeader = {
  cell: {
    ...cellSchema.omit({ robot: true }).parse({ version: 1, name: "bench", skills }),
    robot: { toolSpeedMps: 1 },
    hash: "c0ffee",
    folder: "/home/someone/cells",
  } as Cell,
  skill: "pick",
  seed: 7,
  clock: "virtual",
  receiveOnly: false,
  faults: ["delay=300@1"],
  policy: "scripted stand-in",
};

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "reins-record-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const wave = (width: number, t: number): number[] =>
  Array.from({ length: width }, (_, index) => Math.sin(t / 977 + index + 0.5));

function stamp(t: number, source: packets.Source): packets.Stamp {
  return { source, seq: 2 ** 40 + Math.round(t), cycle: Math.round(t), epoch: 3, t, eventT: t, valid: true };
}

type Sample<Name extends packets.Topic> = { topic: Name; packet: packets.Topics[Name] };

export function state(t: number, changes: Partial<packets.StatePacket> = {}): Sample<"state"> {
  const reading = {
    q: wave(7, t),
    wrench: wave(6, t + 0.1),
    wrenchT: t - 1,
    trueWrench: wave(6, t + 0.2),
    base: null,
    baseT: 0,
    baseStill: null,
  };
  const tool = [0.4, 1 / 3, t / 7e4] as const;
  return {
    topic: "state",
    packet: { ...stamp(t, "robot"), ...reading, stop: false, frame: "base", tool, still: true, ...changes },
  };
}

export function command(t: number, changes: Partial<packets.CommandPacket> = {}): Sample<"command"> {
  const sent = wave(7, t + 0.3);
  const authority = {
    holder: "proposer",
    lease: "L3",
    mode: "position",
    offer: null,
    card: "reach",
  } as const;
  const motion = { chunkId: "C1", observedAt: 0, proposed: sent, projected: sent, sent, gripper: sent[6] };
  const rest = {
    torque: wave(7, t + 0.4),
    demand: null,
    binding: null,
    stopping: false,
    queueMs: 400,
    resource: "arm",
    base: null,
  };
  return { topic: "command", packet: { ...stamp(t, "gate"), ...authority, ...motion, ...rest, ...changes } };
}

function contact(t: number, changes: Partial<packets.ContactPacket> = {}): Sample<"contact"> {
  const wrench = { raw: wave(6, t), filtered: wave(6, t + 0.1), sampleAgeMs: 2 };
  const law = { state: "INSERT", mode: "admittance", saturated: false, errorM: 1e-3 / 3 } as const;
  const energy = {
    portJ: -0.1,
    storedJ: 0.01,
    unexplainedJ: 1e-4,
    verdict: "PASSIVE",
    dampingScale: 1,
  } as const;
  return { topic: "contact", packet: { ...stamp(t, "contact"), ...wrench, ...law, ...energy, ...changes } };
}

export function input(t: number, value: Input): Sample<"input"> {
  return { topic: "input", packet: { ...stamp(t, "host"), input: value } };
}

const fingerprint = { q: wave(7, 0), touching: false, gripped: true, progressMs: 12.5 };

export function arrival(t: number, changes: Partial<ChunkEnvelope> = {}): Sample<"input"> {
  const envelope: ChunkEnvelope = {
    ...{
      chunkId: "C1",
      sequence: 1,
      payloadHash: "ab",
      checkpoint: "a",
      configHash: "b",
      skillVersion: "1.0.0",
    },
    ...{ phase: "reach", mode: "position", calibrationEpoch: 0, queueEpoch: 3, fingerprint, requestCycle: 0 },
    ...{ observedAt: 0, requestedAt: 0, clockDomain: "runtime", clockUncertaintyMs: 0, receivedAt: t },
    ...{
      inferenceStartAt: null,
      inferenceEndAt: null,
      serverSentAt: null,
      firstActionAt: 0,
      lastActionAt: 99,
    },
    ...{ maxObservationAgeMs: null, maxActionAgeMs: null, replacement: null, fallbackId: null },
    ...{ confidence: 0.9, outOfDistribution: null, count: 1, width: 7 },
    actions: Float64Array.of(NaN, Infinity, -Infinity, -0, 0, Number.MIN_VALUE, 0.1 + 0.2),
    ...changes,
  };
  return input(t, { type: "chunk", envelope });
}

export function chunk(t: number, changes: Partial<packets.ChunkPacket> = {}): Sample<"chunk"> {
  const ruling = { verdict: "accepted", reasons: [], findings: [], skippedActions: 0, bentBy: 0 } as const;
  const rest = {
    chunkId: "C1",
    card: "reach",
    requestCycle: 0,
    latencyMs: t,
    inferenceMs: null,
    binding: null,
  };
  return { topic: "chunk", packet: { ...stamp(t, "proposer"), ...ruling, ...rest, ...changes } };
}

export function reason(
  t: number,
  code: ReasonCode,
  changes: Partial<packets.ReasonPacket> = {},
): Sample<"reason"> {
  const { owner, trigger, response } = REASONS[code];
  const answer: Response | null = response === "NOTE" ? null : response;
  return {
    topic: "reason",
    packet: { ...stamp(t, owner), code, message: trigger, card: "reach", response: answer, ...changes },
  };
}

export function fallback(t: number, from: string, to: string): Sample<"transition"> {
  const edge = { from, to, fromPath: from, toPath: to, event: "fault", reasons: [] };
  return { topic: "transition", packet: { ...stamp(t, "fallback"), machine: "fallback", ...edge } };
}

function request(t: number): Sample<"request"> {
  const tool = { position: [0.1, 0.2, 0.3], quaternion: [1, 0, 0, 0] } as const;
  const packet: packets.RequestPacket = {
    ...stamp(t, "proposer"),
    ...{
      sequence: 1,
      wants: "actions",
      skill: "pick",
      skillVersion: "1.0.0",
      prompt: 'lift the "Würfel" 🎲',
    },
    ...{ card: "reach", phase: "FREE_SPACE", mode: "position", calibrationEpoch: 0, actionRateHz: 30 },
    ...{ fingerprint, tool, parts: { peg: tool } },
  };
  return { topic: "request", packet };
}

/** Every topic, with each field that can be null both ways. */
export function sampleRun(ticks: number): Message[] {
  const offer = { id: "L4", epoch: 4, holder: "contact", mode: "admittance", resource: "arm" } as const;
  const noSource = { chunkId: null, observedAt: null, proposed: null, projected: null, gripper: null };
  const messages: Message[] = [
    state(0, { valid: false, q: [], wrench: null, wrenchT: 0, trueWrench: null, stop: true, still: false }),
    command(0, { ...noSource, holder: "NONE", lease: null, card: null, offer, stopping: true, torque: null }),
    command(0.25, { card: "größer 🎲", chunkId: "x".repeat(300), lease: "", binding: "JERK_LIMIT" }),
  ];
  for (let t = 1; t < ticks; t++) {
    messages.push(state(t));
    if (t % 100 === 1) messages.push(request(t), arrival(t), chunk(t));
    if (t % 100 === 50) messages.push(reason(t, "QUEUE_DRY"), fallback(t, "VALIDATE", "RUNNING"));
    messages.push(command(t));
    if (t % 100 === 2) messages.push(contact(t, t === 2 ? { sampleAgeMs: null, saturated: true } : {}));
  }
  return messages;
}

/** Returns the sealed file. */
export async function record(messages: readonly Message[], summary: object = {}): Promise<string> {
  const recorder = await openRecorder(scratchFolder(), header);
  for (const { topic, packet } of messages) {
    recorder.write(topic, packet);
    if (recorder.behind) await recorder.catchUp();
  }
  await recorder.seal(summary);
  if (recorder.lost !== null) throw new Error(recorder.lost);
  return recorder.file;
}

export async function readAll(
  run: string,
  topics?: readonly packets.Topic[],
): Promise<{ opened: RunRecord; messages: Message[] }> {
  const opened = await openRecord(run);
  const messages: Message[] = [];
  for await (const batch of opened.messages(topics)) messages.push(...batch);
  return { opened, messages };
}
