import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Drive } from "../../actors/executor/drive.ts";
import { Executor } from "../../actors/executor/executor.ts";
import type { ExecutorReport } from "../../actors/inputs.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { blankArray } from "../../actors/numbers.ts";
import type { CommandPacket, Reading } from "../../actors/packets.ts";
import type { Robot, RobotReading } from "../../actors/ports.ts";
import { messageOf } from "../errors.ts";
import { type Envelope, startOutside } from "../trial/envelope.ts";
import { checkDriverTakes, driveFor, writeTo } from "./driver.ts";
import { Encoders } from "./encoders.ts";
import type { Inbox } from "./inbox.ts";

// Adding zero turns -0 into 0, which a record could not otherwise give back.
const number = z.number().transform((value) => value + 0);
const sightingSchema = z.object({
  part: z.string().max(64),
  atMs: number,
  pose: z
    .object({
      position: z.tuple([number, number, number]),
      quaternion: z.tuple([number, number, number, number]),
    })
    .nullable(),
});

/** A copy, or null unless there are just `length` finite numbers. */
function finiteCopy(values: ArrayLike<number> | undefined, length: number): number[] | null {
  if (values?.length !== length) return null;
  const copy = blankArray(length);
  for (let index = 0; index < length; index++) {
    if (!Number.isFinite(values[index])) return null;
    copy[index] = values[index] + 0;
  }
  return copy;
}

/** What may be written to a driver: anything, nothing, or what a trial card's envelope holds. */
export type Leave = "simulated" | "receiveOnly" | Envelope;

/** The edge towards a driver in this process: checks what it reads, and writes through an executor. */
export class RobotLink {
  /** What was last wrong with the driver's readings, for the person who sees the watchdog trip. */
  problem: string | null = null;
  private readonly executor: Executor;
  private readonly drive: Drive | null;
  private readonly encoders: Encoders;
  private readonly jointCount: number;
  private readonly maxStateAgeMs: number;
  private reported: ExecutorReport | null = null;
  private hasPose = false;
  private commanded = false;
  private rolledOver = false;
  private success = false;

  constructor(
    private readonly robot: Robot,
    cell: Cell,
    private readonly inbox: Inbox,
    private leave: Leave,
    private readonly kind: CommandKind,
  ) {
    const { rateHz, leaseTtlMs } = cell.robot;
    if (leave !== "receiveOnly") checkDriverTakes(robot, kind);
    this.drive = driveFor(cell, kind);
    this.executor = new Executor(new StepLimits(cell.limits, rateHz), leaseTtlMs, this.drive);
    this.encoders = new Encoders(cell);
    this.jointCount = cell.limits.joints.length;
    this.maxStateAgeMs = cell.robot.maxStateAgeMs;
  }

  read(nowMs: number): Reading {
    this.executor.watch(nowMs);
    const { report } = this.executor;
    if (report !== this.reported) this.inbox.put({ type: "executor", report });
    this.reported = report;
    const reading = this.take(nowMs);
    this.drive?.observe(reading, nowMs);
    return reading;
  }

  private take(nowMs: number): Reading {
    let stop = false;
    try {
      const raw = this.robot.read(nowMs);
      stop = Boolean(raw?.stop);
      if (raw) return this.check(raw, nowMs);
    } catch (error) {
      this.problem = `read threw: ${messageOf(error)}`;
    }
    return { eventT: nowMs, valid: false, q: [], wrench: null, wrenchT: 0, trueWrench: null, stop };
  }

  send(command: CommandPacket | null, nowMs: number): void {
    const position = this.executor.next(command, nowMs);
    // The last line of the hardware rule, whatever the core was told.
    if (!position || this.leave === "receiveOnly") return;
    this.commanded = true;
    try {
      const written: unknown = writeTo(this.robot, this.kind, this.executor.driven, position, nowMs);
      if (written instanceof Promise) written.catch(this.fail);
    } catch (error) {
      this.fail(error);
    }
  }

  /** A robot that has been commanded must still be stopped and held. Any other is left alone. */
  withdrawLeave(): void {
    if (!this.commanded) this.leave = "receiveOnly";
  }

  private readonly fail = (error: unknown): void =>
    this.executor.refused(`The driver failed: ${messageOf(error)}`);

  /** The first pose becomes the first command, so a stale one counts as none. */
  private poseOf(raw: RobotReading, nowMs: number): number[] | null {
    const q = Number.isFinite(raw.atMs) ? finiteCopy(raw.q, this.jointCount) : null;
    if (!q) this.problem = `a reading needs \`atMs\` and a \`q\` of ${this.jointCount} finite numbers`;
    else if (this.hasPose || Math.abs(nowMs - raw.atMs) <= this.maxStateAgeMs) this.hasPose = true;
    else this.problem = "no reading is fresh: stamp it with the `nowMs` that `read` is given";
    return this.hasPose && q && this.believes(q, raw.atMs) && this.mayStartAt(q) ? q : null;
  }

  private mayStartAt(q: readonly number[]): boolean {
    if (this.commanded || typeof this.leave === "string") return true;
    const outside = startOutside(this.leave, q);
    this.problem = outside ?? this.problem;
    return outside === null;
  }

  /** A reading that has rolled over reaches nobody, the policy least of all. */
  private believes(q: number[], atMs: number): boolean {
    const message = this.encoders.follow(q, atMs);
    if (message && !this.rolledOver) this.inbox.put({ type: "watchdog", code: "SENSOR_FAULT", message });
    this.problem = message ?? this.problem;
    this.rolledOver = message !== null;
    return !this.rolledOver;
  }

  private check(raw: RobotReading, nowMs: number): Reading {
    const q = this.poseOf(raw, nowMs);
    const wrench = Number.isFinite(raw.wrenchAtMs) ? finiteCopy(raw.wrench, 6) : null;
    // Only its coming on counts, or a flag left on would pass every later episode.
    if (raw.success === true && !this.success) this.inbox.put({ type: "success" });
    this.success = raw.success === true;
    if (Array.isArray(raw.sightings)) for (const sighting of raw.sightings) this.pass(sighting);
    return {
      eventT: q ? raw.atMs + 0 : nowMs,
      valid: q !== null,
      q: q ?? [],
      wrench,
      wrenchT: wrench ? (raw.wrenchAtMs as number) + 0 : 0,
      trueWrench: finiteCopy(raw.trueWrench, 6),
      stop: Boolean(raw.stop),
    };
  }

  /** A malformed sighting is no evidence, so the part simply stays unseen. */
  private pass(raw: unknown): void {
    const { data: sighting } = sightingSchema.safeParse(raw);
    if (sighting) this.inbox.put({ type: "sighting", sighting });
  }
}
