import type { ExecutorCommand } from "../../actors/executor/drive.ts";
import { brakeStep } from "../../actors/motion/brake.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import type { CommandPacket } from "../../actors/packets.ts";
import { InputError } from "../errors.ts";
import type { RemoteArm } from "./remote-arm.ts";

/** What fits a message, with room for the rest of the command. */
const MAX_STOP_BYTES = 1_000_000;
/** Landing exactly on rest takes a few periods more than the limits alone would. */
const SPARE_ROWS = 16;

function longestStop({ count, velocity, acceleration, jerk, names }: StepLimits): number {
  const ticks = names.map(
    (_, joint) => velocity[joint] / acceleration[joint] + (3 * acceleration[joint]) / jerk[joint],
  );
  // A joint that cannot reach its acceleration limit is held back by jerk alone.
  const byJerk = names.map((_, joint) => 4 * Math.sqrt(velocity[joint] / jerk[joint]));
  const rows = ticks.map((full, joint) =>
    acceleration[joint] ** 2 > 2 * velocity[joint] * jerk[joint] ? byJerk[joint] : full,
  );
  const most = Math.ceil(Math.max(...rows)) + SPARE_ROWS;
  if (most * count * Float64Array.BYTES_PER_ELEMENT <= MAX_STOP_BYTES) return most;
  throw new InputError(
    `${names[rows.indexOf(Math.max(...rows))]}: its stop takes up to ${most} periods, which is more than a command can carry. Lower its velocity limit, or robot.rateHz.`,
  );
}

/** Puts commands on the wire: in the driver's units, with the executor's epochs, and each with its stop. */
export class Commander {
  private readonly limits: StepLimits;
  private readonly braking: MotionState;
  private readonly row: Float64Array;
  private readonly rows: Float64Array;

  constructor(private readonly arm: RemoteArm) {
    const { cell } = arm;
    this.limits = new StepLimits(cell.limits, cell.robot.rateHz);
    this.braking = new MotionState(this.limits.count);
    this.row = new Float64Array(this.limits.count);
    this.rows = new Float64Array(longestStop(this.limits) * this.limits.count);
  }

  /** Answers the newest state. `motion` has just taken `sent`. */
  send(
    {
      cycle,
      lease,
      epoch,
      offer,
      sent,
      torque,
      proposed,
      binding,
    }: Omit<ExecutorCommand, "binding"> & Partial<Pick<CommandPacket, "proposed" | "binding">>,
    motion: MotionState,
  ): void {
    const { connection, joints } = this.arm;
    connection.command({
      cycle,
      lease,
      epoch,
      offer,
      sent: joints.toDriver(sent),
      torque: torque && joints.torqueToDriver(torque),
      blind: binding === "STALE_STATE",
      stop: lease === null ? null : this.stopAfter(motion),
      paused: connection.hello.lockstep && proposed === null,
    });
  }

  private stopAfter(motion: MotionState): Uint8Array {
    const { braking, limits, row, rows } = this;
    braking.copyFrom(motion);
    let length = 0;
    do {
      brakeStep(braking, limits, row);
      braking.push(row);
      this.arm.joints.writeRow(row, rows, length);
      length += limits.count;
    } while (!braking.atRest && length < rows.length);
    return new Uint8Array(rows.buffer, 0, length * Float64Array.BYTES_PER_ELEMENT);
  }
}
