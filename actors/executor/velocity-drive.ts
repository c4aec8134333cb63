import type { Cell } from "../cell/cell.ts";
import { Feedback, type Sensed } from "../drives/feedback.ts";
import type { MotionState } from "../motion/state.ts";
import { copyOf } from "../numbers.ts";
import type { Drive, DriveCommand } from "./drive.ts";

/** How long a joint whose command rests may go on closing its error. */
const SETTLE_S = 0.4;
/** Of `stillTolerance`: an error that is not worth closing. */
const CLOSE_SHARE = 0.1;

/** The commands' own speed, and enough of the position error that the arm does not drift. */
export class VelocityDrive implements Drive {
  private readonly feedback: Feedback;
  private readonly gainPerS: number;
  private readonly last: Float64Array;
  private restS = 0;

  constructor(private readonly cell: Cell) {
    const { lagMs, rateHz } = cell.robot;
    this.feedback = new Feedback(cell, "velocity");
    // The fastest loop that stays well damped behind the drive's lag.
    this.gainPerS = 1 / (2 * (lagMs / 1000 + 2 / rateHz));
    this.last = new Float64Array(cell.limits.joints.length);
  }

  observe(reading: Sensed, nowMs: number): void {
    this.feedback.observe(reading, nowMs);
  }

  next(played: MotionState, command: DriveCommand | null): readonly number[] {
    const { feedback, last } = this;
    const { robot, limits } = this.cell;
    const { atRest } = played;
    feedback.compare(played);
    this.restS = atRest ? this.restS + 1 / robot.rateHz : 0;
    // With no lease this may be the last write, and a drive keeps its last speed for ever.
    if (atRest && !command?.lease) return copyOf(last.fill(0));
    const corrects = !feedback.blind && this.restS <= SETTLE_S;
    for (let joint = 0; joint < last.length; joint++) {
      if (limits.isGripper[joint]) continue;
      const error = feedback.error[joint];
      const isClose = atRest && Math.abs(error) <= CLOSE_SHARE * robot.stillTolerance;
      const wanted =
        played.velocity[joint] * robot.rateHz + (corrects && !isClose ? this.gainPerS * error : 0);
      const step = limits.acceleration[joint] / robot.rateHz;
      const fastest = Math.min(limits.velocity[joint], last[joint] + step);
      last[joint] = Math.max(-limits.velocity[joint], last[joint] - step, Math.min(fastest, wanted)) + 0;
    }
    return copyOf(last);
  }
}
