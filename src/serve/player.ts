import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Drive, ExecutorCommand } from "../../actors/executor/drive.ts";
import { Executor, type Legacy } from "../../actors/executor/executor.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import type { Robot, RobotReading } from "../../actors/ports.ts";
import { messageOf } from "../errors.ts";
import { driveFor, writeTo } from "../runtime/driver.ts";
import { SeenKeys } from "./seen-keys.ts";
import { StationClock } from "./station-clock.ts";

/** How long the arm is held after its stop, for its servos to catch up. */
const SETTLE_S = 0.3;

export type OnWrite = (position: readonly number[], nowMs: number) => void;

/** A robot behind an executor. Each runtime gets a new executor, which takes over the epoch and the position. */
export class Player {
  executor: Executor;
  /** What is wrong with the driver's last reading. */
  fault: string | null = null;
  private readonly drive: Drive | null;
  private holding: readonly number[] | null = null;
  private inheritedEpoch = 0;
  private periodsToSettle = 0;

  constructor(
    readonly robot: Robot,
    readonly cell: Cell,
    readonly kind: CommandKind,
    private readonly onWrite: OnWrite,
    private readonly clock = new StationClock(1000 / cell.robot.rateHz),
    private readonly keys = new SeenKeys(),
  ) {
    this.drive = driveFor(cell, kind);
    this.executor = this.executorFor(cell.robot.leaseTtlMs, { epoch: 0, holding: null });
  }

  get nowMs(): number {
    return this.clock.nowMs();
  }

  get device(): string {
    return this.robot.identity?.id ?? `the robot of cell "${this.cell.name}"`;
  }

  get legacy(): Legacy {
    return { epoch: this.executor.report.epoch, holding: this.holding };
  }

  get isSettled(): boolean {
    return this.periodsToSettle === 0;
  }

  /** A real arm that takes torques falls unless it is held in every period. */
  get mustBeHeld(): boolean {
    return this.kind === "torque" && this.holding !== null && this.robot.simulated !== true;
  }

  begin(leaseTtlMs: number): void {
    this.inheritedEpoch = this.legacy.epoch;
    this.executor = this.executorFor(leaseTtlMs, this.legacy);
  }

  /** The driver may overwrite the reading at its next call. */
  read(nowMs: number): RobotReading | null {
    this.executor.watch(nowMs);
    const reading = this.take(nowMs);
    const q = this.drive && reading && Array.from(reading.q);
    const valid = q?.every(Number.isFinite) === true && Number.isFinite(reading?.atMs);
    this.drive?.observe({ valid, q: q ?? [], eventT: reading?.atMs ?? nowMs }, nowMs);
    return reading;
  }

  play(command: ExecutorCommand | null): void {
    const { executor, nowMs, robot } = this;
    const position = executor.next(command, nowMs);
    const hasAcknowledged = executor.report.epoch > this.inheritedEpoch;
    if (position && (robot.simulated === true || hasAcknowledged || this.mustBeHeld))
      this.write(position, nowMs);
    const settling = Math.ceil(SETTLE_S * this.cell.robot.rateHz);
    this.periodsToSettle = executor.atRest ? Math.max(0, this.periodsToSettle - 1) : settling;
  }

  private executorFor(leaseTtlMs: number, legacy: Legacy): Executor {
    return new Executor(new StepLimits(this.cell.limits, this.cell.robot.rateHz), leaseTtlMs, this.drive, {
      ...legacy,
      keys: this.keys,
    });
  }

  private take(nowMs: number): RobotReading | null {
    const { length } = this.cell.limits.joints;
    try {
      const reading = this.robot.read(nowMs);
      const fits = !reading || reading.q?.length === length;
      this.fault = fits ? null : `${this.device}: a reading needs a \`q\` of ${length} numbers.`;
      return fits ? reading : null;
    } catch (error) {
      this.fault = `${this.device}: read threw: ${messageOf(error)}`;
      return null;
    }
  }

  private write(position: readonly number[], nowMs: number): void {
    try {
      const written = writeTo(this.robot, this.kind, this.executor.driven, position, nowMs);
      if (written instanceof Promise) written.catch(this.fail);
    } catch (error) {
      this.fail(error);
      return;
    }
    this.holding = position;
    this.onWrite(position, nowMs);
  }

  private readonly fail = (error: unknown): void =>
    this.executor.refused(`${this.device} failed: ${messageOf(error)}`);
}
