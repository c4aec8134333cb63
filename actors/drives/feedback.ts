import type { Cell } from "../cell/cell.ts";
import { maxStateAgeMs } from "../cell/command-kind.ts";
import type { CommandKind } from "../cell/robot.ts";
import { lagGain } from "../contact/vectors.ts";
import type { MotionState } from "../motion/state.ts";
import type { Reading } from "../packets.ts";

export type Sensed = Pick<Reading, "valid" | "q" | "eventT">;

/**
 * How the measured joints differ from their commands. Between readings the difference is taken to stay as it
 * was: a reading that is served again would pass for an arm that is blocked, and be pushed ever harder.
 */
export class Feedback {
  /** The last new reading. Empty before the first. */
  q: readonly number[] = [];
  /** How many periods after the first it was taken. */
  atPeriod = 0;
  /** Measured, per second, through `robot.speedFilterMs`. */
  readonly speed: Float64Array;
  /** The command less the reading, and the same of their speeds. */
  readonly error: Float64Array;
  readonly speedError: Float64Array;
  /** Whether this tick brought a new reading. */
  isNew = false;
  /** Whether the last one is too old to steer by. */
  blind = true;
  private readonly rateHz: number;
  private readonly maxAgeMs: number;
  private readonly filterMs: number;
  private measuredAtMs = Number.NaN;
  private ticks = 0;

  constructor(cell: Cell, kind: CommandKind) {
    const { robot, limits } = cell;
    this.speed = new Float64Array(limits.joints.length);
    this.error = this.speed.slice();
    this.speedError = this.speed.slice();
    this.rateHz = robot.rateHz;
    this.filterMs = robot.speedFilterMs ?? 0;
    this.maxAgeMs = maxStateAgeMs(cell, kind);
  }

  /** Once a tick. */
  observe({ valid, q, eventT }: Sensed, nowMs: number): void {
    const { speed, rateHz } = this;
    this.ticks++;
    this.isNew = valid && eventT !== this.measuredAtMs;
    if (this.isNew) {
      // In whole periods, and no fewer than were played, so that jitter in the stamps is never taken for speed.
      const periods = Math.max(this.ticks, Math.round(((eventT - this.measuredAtMs) * rateHz) / 1000));
      const gain = lagGain((1000 * periods) / rateHz, this.filterMs);
      for (let joint = 0; joint < this.q.length; joint++)
        speed[joint] = (1 - gain) * speed[joint] + (gain * (q[joint] - this.q[joint]) * rateHz) / periods;
      if (this.q.length > 0) this.atPeriod += periods;
      this.q = q;
      this.measuredAtMs = eventT;
      this.ticks = 0;
    }
    this.blind = !(Math.abs(nowMs - this.measuredAtMs) <= this.maxAgeMs);
  }

  /** With this tick's command in `target`. The reading is from before it, so it answers to the one before. */
  compare({ position, velocity }: MotionState): void {
    if (!this.isNew) return;
    for (let joint = 0; joint < position.length; joint++) {
      this.error[joint] = position[joint] - velocity[joint] - this.q[joint];
      this.speedError[joint] = velocity[joint] * this.rateHz - this.speed[joint];
    }
  }
}
