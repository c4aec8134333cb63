import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { blankArray } from "../../actors/numbers.ts";
import type { CommandPacket, Reading } from "../../actors/packets.ts";
import type { RobotReading } from "../../actors/ports.ts";
import type { ReasonCode } from "../../machines/reasons.ts";
import { type Envelope, startOutside } from "../trial/envelope.ts";
import type { Clock } from "./clock.ts";
import { Encoders } from "./encoders.ts";
import type { Ending } from "./ending.ts";
import type { Inbox } from "./inbox.ts";
import { Reseeder } from "./reseeder.ts";

const OF_READINGS: readonly ReasonCode[] = ["STALE_STATE", "ROBOT_NOT_READY"];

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
const answer = z.union([z.boolean(), z.literal("unknown")]);
const inspectionSchema = z.object({
  atMs: number,
  holding: answer,
  featuresMatch: answer,
  regionEmpty: answer,
  trackId: z.string().max(64).nullable(),
  gripperOpen: answer,
  inRegion: answer,
  movesWithGripper: answer,
});

/** A copy, or null unless there are just `length` finite numbers. */
export function finiteCopy(values: ArrayLike<number> | undefined, length: number): number[] | null {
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

export function noReading(nowMs: number, stop: boolean): Reading {
  return {
    eventT: nowMs,
    valid: false,
    q: [],
    wrench: null,
    wrenchT: 0,
    trueWrench: null,
    stop,
    base: null,
    baseT: 0,
  };
}

/** An executor and its robot, as a session sees them. Wherever they are, their readings get these checks. */
export abstract class ExecutorLink {
  /** What was last wrong with the driver's readings, for the person who sees the watchdog trip. */
  problem: string | null = null;
  readonly reseeder: Reseeder;
  protected commanded = false;
  protected readonly encoders: Encoders;
  private readonly jointCount: number;
  private readonly maxStateAgeMs: number;
  private hasPose = false;
  private doubted = false;
  private success = false;
  private ended = false;

  constructor(
    cell: Cell,
    protected readonly inbox: Inbox,
    protected leave: Leave,
  ) {
    this.reseeder = new Reseeder(inbox);
    this.encoders = new Encoders(cell);
    this.jointCount = cell.limits.joints.length;
    this.maxStateAgeMs = cell.robot.maxStateAgeMs;
  }

  /** Begins a tick. What the executor has to say goes to the inbox. */
  abstract read(nowMs: number): Reading;

  abstract send(command: CommandPacket | null, nowMs: number): void;

  /** Only where the executor sets the pace. Resolves when a tick is due, with how late that is in ms. */
  due?(clock: Clock, ending: Pick<Ending, "isInterrupted">): Promise<number>;

  /** A robot that has been commanded must still be stopped and held. Any other is left alone. */
  withdrawLeave(): void {
    if (!this.commanded) this.leave = "receiveOnly";
  }

  /** A reason, with what the core cannot know about it. */
  remarked<Reason extends { readonly code: ReasonCode; readonly message: string }>(
    reason: Reason,
    baseProblem: string | null = null,
  ): Reason {
    const remark = (OF_READINGS.includes(reason.code) ? baseProblem : null) ?? this.remarkOn(reason.code);
    const isNews = remark !== null && !reason.message.includes(remark);
    return isNews ? { ...reason, message: `${reason.message} (${remark})` } : reason;
  }

  protected remarkOn(code: ReasonCode): string | null {
    return OF_READINGS.includes(code) ? this.problem : null;
  }

  /** Why `q` cannot be true. It is made continuous, in place. */
  protected doubt(q: number[], atMs: number): string | null {
    return this.encoders.follow(q, atMs);
  }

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

  /** A reading that cannot be true reaches nobody, the policy least of all. */
  private believes(q: number[], atMs: number): boolean {
    const message = this.doubt(q, atMs);
    if (message && !this.doubted) this.inbox.put({ type: "watchdog", code: "SENSOR_FAULT", message });
    this.problem = message ?? this.problem;
    this.doubted = message !== null;
    return !this.doubted;
  }

  protected check(raw: RobotReading, nowMs: number): Reading {
    const q = this.poseOf(raw, nowMs);
    const wrench = Number.isFinite(raw.wrenchAtMs) ? finiteCopy(raw.wrench, 6) : null;
    // Only its coming on counts, or a flag left on would pass every later episode.
    if (raw.success === true && !this.success) this.inbox.put({ type: "success" });
    this.success = raw.success === true;
    if (raw.ended === true && !this.ended && !this.success) this.inbox.put({ type: "failure" });
    this.ended = raw.ended === true;
    if (Array.isArray(raw.sightings)) for (const sighting of raw.sightings) this.pass(sighting);
    if (raw.inspection) this.passInspection(raw.inspection);
    return {
      eventT: q ? raw.atMs + 0 : nowMs,
      valid: q !== null,
      q: q ?? [],
      wrench,
      wrenchT: wrench ? (raw.wrenchAtMs as number) + 0 : 0,
      trueWrench: finiteCopy(raw.trueWrench, 6),
      stop: Boolean(raw.stop),
      base: null,
      baseT: 0,
    };
  }

  /** A malformed sighting is no evidence, so the part simply stays unseen. */
  private pass(raw: unknown): void {
    const { data: sighting } = sightingSchema.safeParse(raw);
    if (sighting) this.inbox.put({ type: "sighting", sighting });
  }

  private passInspection(raw: unknown): void {
    const { data: inspection } = inspectionSchema.safeParse(raw);
    if (inspection) this.inbox.put({ type: "inspection", inspection });
  }
}
