import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Inspection, Sighting } from "../../actors/inputs.ts";
import type { RobotReading } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import { type FrameFeed, framesAt } from "./frames.ts";
import { JointMap } from "./joint-map.ts";
import type { Hello, State } from "./messages.ts";
import type { RemoteBase } from "./remote-base.ts";
import { Stamps } from "./stamps.ts";
import { checkKind, fitting, timingOf } from "./terms.ts";

function checkFit(hello: Hello, cell: Cell): void {
  const { device, lockstep, hasWrench, cameras } = hello;
  checkKind(hello, "arm");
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
  /** What it rides on, in a cell with `base`. It closes with the arm. */
  base: RemoteBase | null = null;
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
    this.joints = fitting(this.hello, cell, () => {
      checkFit(this.hello, cell);
      return new JointMap(cell, this.hello);
    });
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
    await Promise.all([this.connection.close(), this.base?.connection.close()]);
  }

  /** Asks for states. Only the first call counts. */
  start(kind: CommandKind, seed: number): void {
    if (this.started) return;
    this.started = true;
    this.base?.start(seed);
    const joints = [...this.joints.names];
    this.connection.send({ type: "start", joints, kind, ...timingOf(this.cell), seed });
  }

  /** Brings `reading` up to date, and gives the state if it is a new one. */
  take(nowMs: number): State | null {
    const { connection, reading } = this;
    const state = connection.take();
    if (state) this.reading = this.readingOf(state, connection.sentAtMs(nowMs));
    else if (reading?.sightings || reading?.inspection)
      this.reading = { ...reading, sightings: undefined, inspection: undefined };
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
    const { q, ageMs, wrench, wrenchAgeMs, inspection } = state;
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
      inspection: inspection
        ? ({ ...inspection, atMs: sentAtMs - aging * inspection.ageMs } as unknown as Inspection)
        : undefined,
      sightings: state.sightings?.map(
        ({ part, pose, ageMs }) => ({ part, pose, atMs: sentAtMs - aging * ageMs }) as Sighting,
      ),
    };
  }
}
