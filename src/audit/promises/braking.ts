import type { Cell } from "../../../actors/cell/cell.ts";
import type { Motion } from "./motion.ts";

/** Ticks that rounding, and landing on a whole tick, may add to the fastest stop. */
const SPARE_TICKS = 5;
const ROUNDING = 1e-12;

/** Tells a real stop: no joint gains more speed than its acceleration forces, or moves after its time. */
export class Braking {
  private readonly topSpeed: Float64Array;
  private readonly lastTick: Float64Array;
  private ticks = 0;

  constructor(
    private readonly cell: Cell,
    private readonly motion: Motion,
  ) {
    this.topSpeed = new Float64Array(motion.velocity.length);
    this.lastTick = new Float64Array(motion.velocity.length);
  }

  /** Call with each command. Gives the joint that does not brake, if the command is one of a stop. */
  offender(isStop: boolean): string | null {
    if (!isStop || !this.motion.usable) {
      this.ticks = 0;
      return null;
    }
    if (this.motion.detour.length > 0) this.ticks = 0;
    if (this.ticks++ === 0) this.plan();
    const { velocity, acceleration } = this.motion;
    for (let joint = 0; joint < velocity.length; joint++) {
      const allowed = this.ticks > this.lastTick[joint] ? 0 : this.topSpeed[joint];
      if (Math.abs(velocity[joint]) > allowed) return this.cell.limits.joints[joint];
      if (velocity[joint] === 0 && acceleration[joint] === 0) this.lastTick[joint] = 0;
    }
    return null;
  }

  /** From the rates of the command before the stop's first. */
  private plan(): void {
    const { limits, robot } = this.cell;
    const { velocity, acceleration, jerk } = this.motion;
    for (let joint = 0; joint < velocity.length; joint++) {
      const maxAcceleration = limits.acceleration[joint] / robot.rateHz ** 2;
      const maxJerk = limits.jerk[joint] / robot.rateHz ** 3;
      const push = Math.abs(acceleration[joint] - jerk[joint]);
      const top = Math.abs(velocity[joint] - acceleration[joint]) + (push * push) / (2 * maxJerk) + push;
      const ticks = push / maxJerk + top / maxAcceleration + 2 * Math.sqrt(top / maxJerk);
      this.topSpeed[joint] = top + ROUNDING;
      this.lastTick[joint] = top < ROUNDING ** 2 ? 0 : ticks + SPARE_TICKS;
    }
  }
}
