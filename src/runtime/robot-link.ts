import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Drive } from "../../actors/executor/drive.ts";
import { Executor } from "../../actors/executor/executor.ts";
import type { ExecutorReport } from "../../actors/inputs.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import type { CommandPacket, Reading } from "../../actors/packets.ts";
import type { Robot } from "../../actors/ports.ts";
import { messageOf } from "../errors.ts";
import { checkDriverTakes, driveFor, writeTo } from "./driver.ts";
import { ExecutorLink, type Leave, noReading } from "./executor-link.ts";
import type { Inbox } from "./inbox.ts";

/** The edge towards a driver in this process, which is written to through an executor of its own. */
export class RobotLink extends ExecutorLink {
  private readonly executor: Executor;
  private readonly drive: Drive | null;
  private reported: ExecutorReport | null = null;

  constructor(
    private readonly robot: Robot,
    cell: Cell,
    inbox: Inbox,
    leave: Leave,
    private readonly kind: CommandKind,
  ) {
    super(cell, inbox, leave);
    const { rateHz, leaseTtlMs } = cell.robot;
    if (leave !== "receiveOnly") checkDriverTakes(robot, kind);
    this.drive = driveFor(cell, kind);
    this.executor = new Executor(new StepLimits(cell.limits, rateHz), leaseTtlMs, this.drive);
  }

  read(nowMs: number): Reading {
    this.executor.watch(nowMs);
    const { report, stopped } = this.executor;
    this.reseeder.hear(stopped, report);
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
    return noReading(nowMs, stop);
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

  private readonly fail = (error: unknown): void =>
    this.executor.refused(`The driver failed: ${messageOf(error)}`);
}
