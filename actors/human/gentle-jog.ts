import type { Cell } from "../cell/cell.ts";
import { distanceBetween } from "../numbers.ts";
import type { StatePacket } from "../packets.ts";

/** The arm is stiff under a person, and needs this much of the force limit in hand to stop. */
const FORCE_SHARE = 0.5;

/** Near the last contact a jog may be pushing a part against a wall that the model does not have. */
export class GentleJog {
  private state: StatePacket | null = null;
  private contactAt: ArrayLike<number> | null = null;
  /** From before anything was touched. */
  private freeWrench: readonly number[] | null = null;

  constructor(private readonly settings: NonNullable<Cell["contact"]>) {}

  see(state: StatePacket, compliant: boolean): void {
    this.state = state;
    if (compliant) {
      if (!this.contactAt) this.freeWrench = state.wrench;
      this.contactAt = state.tool;
    } else if (this.contactAt && distanceBetween(state.tool, this.contactAt) > this.settings.retreatM) {
      this.contactAt = null;
    }
  }

  get applies(): boolean {
    return this.contactAt !== null;
  }

  /** How much of a twist, given in the tool's frame, may be followed. None of one that presses harder. */
  share(twist: readonly number[]): number {
    const { maxForceN, maxTorqueNm, retreatSpeedMps, admittance } = this.settings;
    const { freeWrench } = this;
    const wrench = this.state?.wrench;
    if (wrench && freeWrench) {
      const isHigh =
        distanceBetween(wrench, freeWrench) > FORCE_SHARE * maxForceN ||
        distanceBetween(wrench, freeWrench, 3) > FORCE_SHARE * maxTorqueNm;
      const power = twist.reduce((sum, rate, axis) => sum + rate * (wrench[axis] - freeWrench[axis]), 0);
      if (isHigh && power < 0) return 0;
    }
    const [speedMps, speedRadps] = [Math.hypot(...twist.slice(0, 3)), Math.hypot(...twist.slice(3))];
    return Math.min(1, retreatSpeedMps / speedMps, admittance.angular.maxSpeedRadps / speedRadps);
  }
}
