import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Sighting } from "../../actors/inputs.ts";
import type { RobotReading } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import { type FrameFeed, framesAt } from "./frames.ts";
import { JointMap } from "./joint-map.ts";
import type { Hello, State } from "./messages.ts";
import { Stamps } from "./stamps.ts";

const LEAST_LATE_MS = 20;

function checkFit({ device, resource, simulated, lockstep, hasWrench, cameras }: Hello, cell: Cell): void {
  if (resource !== "arm") throw new InputError(`${device} is a ${resource}. Give the URL of an arm.`);
  if (lockstep && !simulated)
    throw new InputError(`${device} asks for lockstep, and only a simulator can wait. Mend its back end.`);
  if (lockstep !== (cell.robot.lockstep ?? false))
    throw new InputError(
      `${device} runs in ${lockstep ? "lockstep" : "real time"}, and the cell does not. Set robot.lockstep to ${lockstep}.`,
    );
  if (cell.robot.hasWrench && !hasWrench)
    throw new InputError(
      `${device} gives no wrench, and the cell needs one. Connect its sensor, or unset robot.hasWrench.`,
    );
  const missing = Object.keys(cell.cameras).find((camera) => !cameras.includes(camera));
  if (missing === undefined) return;
  throw new InputError(
    `${device} has no camera "${missing}". It has ${cameras.join(", ") || "none"}. Give the cell and the driver the same names.`,
  );
}

/** An arm behind a connection, in the cell's terms. */
export class RemoteArm {
  readonly hello: Hello;
  readonly joints: JointMap;
  /** From the last state that was taken. Null while the driver has no reading, or a fault. */
  reading: RobotReading | null = null;
  private readonly periodMs: number;
  private readonly poseStamps: Stamps;
  private readonly wrenchStamps: Stamps;
  private feed: FrameFeed | null = null;
  private started = false;

  constructor(
    readonly connection: Connection,
    readonly cell: Cell,
  ) {
    this.hello = connection.hello;
    checkFit(this.hello, cell);
    this.joints = new JointMap(cell, this.hello);
    this.periodMs = 1000 / cell.robot.rateHz;
    this.poseStamps = new Stamps(this.periodMs);
    this.wrenchStamps = new Stamps(this.periodMs);
  }

  /** The feed closes with the arm. */
  async openFrames(): Promise<FrameFeed> {
    this.feed ??= await framesAt(this.connection.url, this.cell);
    return this.feed;
  }

  async close(): Promise<void> {
    this.feed?.close();
    await this.connection.close();
  }

  /** Asks for states. Only the first call counts. */
  start(kind: CommandKind, seed: number): void {
    if (this.started) return;
    this.started = true;
    const { rateHz, leaseTtlMs, maxLateMs = Math.max(this.periodMs, LEAST_LATE_MS) } = this.cell.robot;
    const joints = [...this.joints.names];
    this.connection.send({ type: "start", joints, kind, rateHz, leaseTtlMs, maxLateMs, seed });
  }

  /** Brings `reading` up to date, and gives the state if it is a new one. */
  take(nowMs: number): State | null {
    const { connection, reading } = this;
    const state = connection.take();
    // A simulator stands still while its state waits.
    const sentAtMs = this.hello.simulated ? nowMs : nowMs - (performance.now() - connection.arrivedAtMs);
    if (state) this.reading = this.readingOf(state, sentAtMs);
    else if (reading?.sightings) this.reading = { ...reading, sightings: undefined };
    return state;
  }

  /** Where an earlier runtime left the arm's commands. A joint that it did not command is where it is. */
  holding(q: ArrayLike<number>): number[] | null {
    const {
      joints,
      hello: { holding },
    } = this;
    if (!holding) return null;
    const measured = joints.toDriver(q);
    return joints.toCell(joints.names.map((name, joint) => holding[name] ?? measured[joint]));
  }

  private readingOf(state: State, sentAtMs: number): RobotReading | null {
    const { q, ageMs, wrench, wrenchAgeMs } = state;
    if (!q || ageMs === null || state.fault !== null) return null;
    // In lockstep no time passes between a reading and its tick.
    const aging = this.hello.lockstep ? 0 : 1;
    return {
      q: this.joints.toCell(q),
      atMs: this.poseStamps.of(q, aging * ageMs, sentAtMs),
      wrench: wrench ?? undefined,
      wrenchAtMs:
        wrench && wrenchAgeMs !== null
          ? this.wrenchStamps.of(wrench, aging * wrenchAgeMs, sentAtMs)
          : undefined,
      trueWrench: state.trueWrench ?? undefined,
      stop: state.stop,
      success: state.success ?? undefined,
      ended: state.ended,
      sightings: state.sightings?.map(
        ({ part, pose, ageMs }) => ({ part, pose, atMs: sentAtMs - aging * ageMs }) as Sighting,
      ),
    };
  }
}
