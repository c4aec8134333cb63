import type { Sensed } from "../drives/feedback.ts";
import type { MotionState } from "../motion/state.ts";
import type { CommandPacket } from "../packets.ts";
import type { LeasedCommand } from "./lease-keeper.ts";

export interface ExecutorCommand extends DriveCommand, LeasedCommand, Pick<CommandPacket, "sent"> {
  /** From another process: the rows of the stop that follows `sent`, laid end to end. */
  readonly stop?: Float64Array | null;
}

/** `t` is missing on a wire, where a command that answers an old state is dropped before it gets here. */
export type DriveCommand = Pick<CommandPacket, "lease" | "torque" | "binding"> &
  Partial<Pick<CommandPacket, "t">>;

/** The executor's part for a driver that takes something other than positions. */
export interface Drive {
  /** Once a tick, with the executor's own reading. */
  observe(reading: Sensed, nowMs: number): void;
  /** Why a command must not be played. It is shown each one, in order. */
  objection?(command: ExecutorCommand): string | null;
  /**
   * What to write with the position that `played` has just taken. `command` is null when that is the executor's
   * own stop. Null leaves the arm to the driver's own hold.
   */
  next(played: MotionState, command: DriveCommand | null): readonly number[] | null;
}
