import type { Cell } from "../cell/cell.ts";
import type { Sighting } from "../inputs.ts";
import { distanceBetween } from "../numbers.ts";
import type { StatePacket } from "../packets.ts";

/** The arm is stiff under a person, and needs this much of the force limit in hand to stop. */
const FORCE_SHARE = 0.5;
/** With the tool point this near a part, the gripper may be touching it. */
const REACH_M = 0.1;
/** Beyond that, the speed allowed grows by a retreat's speed with each such distance. */
const EASING_M = 0.01;

/** The guard's model has no loose parts, and no walls inside a hole. Near either, a jog goes by feel. */
export class GentleJog {
  private state: StatePacket | null = null;
  private contactAt: ArrayLike<number> | null = null;
  private readonly partsAt = new Map<string, ArrayLike<number>>();
  /** From before anything was touched. */
  private freeWrench: readonly number[] | null = null;
  private wasNear = false;

  constructor(
    private readonly settings: NonNullable<Cell["contact"]>,
    private readonly parts: Cell["world"]["parts"],
  ) {}

  sight({ part, pose }: Sighting): void {
    if (pose && Object.hasOwn(this.parts, part)) this.partsAt.set(part, pose.position);
  }

  see(state: StatePacket, compliant: boolean, driving: boolean): void {
    this.state = state;
    if (!this.wasNear && !driving) this.freeWrench = state.wrench;
    if (compliant) this.contactAt = state.tool;
    this.wasNear =
      this.contactAt !== null && distanceBetween(state.tool, this.contactAt) < this.settings.retreatM;
  }

  /** How much of a twist, given in the tool's frame, may be followed. None of one that presses harder. */
  share(twist: readonly number[]): number {
    const { state, settings } = this;
    if (!state || this.pressesHarder(twist, state)) return 0;
    const places = [...this.partsAt.values(), ...(this.contactAt ? [this.contactAt] : [])];
    const nearestM = Math.min(...places.map((place) => distanceBetween(state.tool, place)));
    const [speedMps, speedRadps] = [Math.hypot(...twist.slice(0, 3)), Math.hypot(...twist.slice(3))];
    const slowest = Math.min(
      settings.retreatSpeedMps / speedMps,
      settings.retreatSpeedMps / (REACH_M * speedRadps),
    );
    return Math.min(1, slowest * (1 + Math.max(0, nearestM - REACH_M) / EASING_M));
  }

  private pressesHarder(twist: readonly number[], { wrench }: StatePacket): boolean {
    const { freeWrench, settings } = this;
    if (!wrench || !freeWrench) return false;
    const isHigh =
      distanceBetween(wrench, freeWrench) > FORCE_SHARE * settings.maxForceN ||
      distanceBetween(wrench, freeWrench, 3) > FORCE_SHARE * settings.maxTorqueNm;
    return isHigh && twist.reduce((sum, rate, axis) => sum + rate * (wrench[axis] - freeWrench[axis]), 0) < 0;
  }
}
