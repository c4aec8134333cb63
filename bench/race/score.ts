import { DEFAULT_CHUNK_TERMS } from "../../actors/cell/actions.ts";
import type { Cell } from "../../src/index.ts";
import type { Command } from "./plant.ts";
import type { Answer } from "./policy.ts";
import { ARM, armDistance, FRAME_MS, RAMP_MS, type Task } from "./task.ts";

// Every client is scored here, from what its robot received and when its policy answered. See docs/peers.md.

/** A shorter gap between commands is put down to the operating system. */
const PAUSE_MS = 1.75 * FRAME_MS;
/** About a tenth of the demonstration's speed. */
const IDLE_RAD_PER_S = 0.07;
const SEAM_MS = 300;
const ROUNDING = 1e-6;

export interface Trace {
  readonly commands: readonly Command[];
  readonly answers: readonly Answer[];
  /** The period at which the client means to send. */
  readonly periodMs: number;
}

export interface Score {
  /** Null if the task was not done. */
  readonly timeMs: number | null;
  readonly idleMs: number;
  /** The arm's peak acceleration in rad/s², at seams and anywhere, and the gripper's anywhere. */
  readonly seamPeak: number;
  readonly peak: number;
  readonly gripperPeak: number;
  readonly commands: number;
  readonly faults: number;
  readonly stale: number;
  readonly notFinite: number;
  readonly outOfRange: number;
  readonly tooFast: number;
}

type Frame = Pick<Command, "atMs" | "position">;

/** One command a period, with the last one repeated through each pause. */
function onOwnGrid(commands: readonly Command[], periodMs: number): Frame[] {
  return commands.flatMap(({ atMs, position }, index) => {
    const gapMs = (commands[index + 1]?.atMs ?? atMs) - atMs;
    const length = gapMs > PAUSE_MS ? Math.round(gapMs / periodMs) : 1;
    return Array.from({ length }, (_, tick) => ({ atMs: atMs + tick * periodMs, position }));
  });
}

function atActionRate(ticks: readonly Frame[], periodMs: number): Frame[] {
  const ticksPerFrame = FRAME_MS / periodMs;
  return Array.from({ length: Math.max(0, Math.floor((ticks.length - 1) / ticksPerFrame)) }, (_, frame) => {
    const place = frame * ticksPerFrame;
    const [from, to] = [ticks[Math.floor(place)], ticks[Math.ceil(place)]];
    const position = from.position.map((at, joint) => at + (place % 1) * (to.position[joint] - at));
    return { atMs: from.atMs, position };
  });
}

/** The wait for the first chunk is not counted, nor is the ramp, where the demonstration itself is that slow. */
function idleMsOf(frames: readonly Frame[]): number {
  const isIdle = frames
    .slice(1)
    .map(({ position }, before) => armDistance(position, frames[before].position))
    .map((stepRad) => stepRad < (IDLE_RAD_PER_S * FRAME_MS) / 1000);
  const underWay = isIdle.indexOf(false) + Math.round(RAMP_MS / FRAME_MS);
  return FRAME_MS * isIdle.slice(underWay).filter(Boolean).length;
}

function peakOf(
  frames: readonly Frame[],
  joints: readonly number[],
  counts = (_atMs: number) => true,
): number {
  const bends = frames.slice(2).flatMap(({ atMs, position }, index) => {
    const [first, middle] = [frames[index].position, frames[index + 1].position];
    return counts(atMs) ? joints.map((joint) => position[joint] - 2 * middle[joint] + first[joint]) : [];
  });
  return Math.max(0, ...bends.filter(Number.isFinite).map(Math.abs)) * (1000 / FRAME_MS) ** 2;
}

/** Moves of the arm at a time when even the newest chunk came from too old an observation. */
function staleCount(commands: readonly Command[], chunks: readonly Answer[]): number {
  return commands.slice(1).filter(({ atMs, position }, before) => {
    const newest = chunks.findLast(({ dueMs }) => dueMs <= atMs);
    const isOld = newest !== undefined && atMs - newest.askedAtMs > DEFAULT_CHUNK_TERMS.maxActionAgeMs;
    return isOld && armDistance(position, commands[before].position) > ROUNDING;
  }).length;
}

/** Each command counts once, under the first of these that it breaks. */
function breachOf({ limits }: Cell, { commands, periodMs }: Trace, index: number): keyof Score | null {
  const { position, atMs } = commands[index];
  if (!position.every(Number.isFinite)) return "notFinite";
  const isOutside = (at: number, joint: number): boolean =>
    Math.max(at - limits.upper[joint], limits.lower[joint] - at) > ROUNDING;
  if (position.some(isOutside)) return "outOfRange";
  const before = commands[Math.max(0, index - 1)];
  const passedS = Math.max(periodMs, atMs - before.atMs) / 1000;
  const isFast = (at: number, joint: number): boolean =>
    Math.abs(at - before.position[joint]) > limits.velocity[joint] * passedS + ROUNDING;
  return position.some(isFast) ? "tooFast" : null;
}

export function score(cell: Cell, task: Task, trace: Trace): Score {
  const { answers, periodMs } = trace;
  const done = trace.commands.findIndex(({ q }) => task.isDone(q));
  const commands = done < 0 ? trace.commands : trace.commands.slice(0, done + 1);
  const endMs = done < 0 ? Infinity : commands[done].atMs;
  const frames = atActionRate(onOwnGrid(commands, periodMs), periodMs);
  const chunks = answers.filter(({ actions }) => actions !== null);
  const isAtSeam = (atMs: number): boolean =>
    chunks.slice(1).some(({ dueMs }) => atMs >= dueMs - FRAME_MS && atMs <= dueMs + SEAM_MS);
  const breaches = commands.map((_, index) => breachOf(cell, trace, index));
  const count = (kind: keyof Score): number => breaches.filter((breach) => breach === kind).length;
  return {
    timeMs: done < 0 ? null : commands[done].atMs - answers[0].askedAtMs,
    idleMs: idleMsOf(frames),
    seamPeak: peakOf(frames, ARM, isAtSeam),
    peak: peakOf(frames, ARM),
    gripperPeak: peakOf(frames, [ARM.length]),
    commands: commands.length,
    faults: answers.filter(({ fault, askedAtMs }) => fault !== null && askedAtMs <= endMs).length,
    stale: staleCount(commands, chunks),
    notFinite: count("notFinite"),
    outOfRange: count("outOfRange"),
    tooFast: count("tooFast"),
  };
}
