import type { MotionState } from "../motion/state.ts";
import type { CommandPacket, Reading } from "../packets.ts";

export type ExecutorCommand = Pick<
  CommandPacket,
  "cycle" | "lease" | "epoch" | "offer" | "sent" | "torque" | "binding"
>;

/** The executor's part for a driver that takes something other than positions. */
export interface Drive {
  /** Once a tick, with the executor's own reading. */
  observe(reading: Reading, nowMs: number): void;
  /** Why a command must not be played. It is shown each one, in order. */
  objection?(command: ExecutorCommand): string | null;
  /**
   * What to write with the position that `played` has just taken. `command` is null when that is the executor's
   * own stop. Null leaves the arm to the driver's own hold.
   */
  next(played: MotionState, command: ExecutorCommand | null): readonly number[] | null;
}
