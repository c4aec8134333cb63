import type { Cell } from "../../actors/cell/cell.ts";
import { brief } from "../../actors/numbers.ts";

const TURN_RAD = 2 * Math.PI;

/** Notices a hinge's reading that rolls over, and counts the turns of those that are declared to. */
export class Encoders {
  private readonly hinges: readonly number[];
  private readonly wraps: readonly boolean[];
  /** The last reading that was believed. */
  private believed: readonly number[] | null = null;
  private lastAtMs = 0;

  constructor(private readonly cell: Cell) {
    this.hinges = cell.model.joints.flatMap(({ kind }, joint) => (kind === "hinge" ? [joint] : []));
    this.wraps = Object.values(cell.robot.joints).map(({ wraps }) => wraps === true);
  }

  /** The next reading is believed as a first one is. */
  restart(): void {
    this.believed = null;
  }

  /** Makes `q` continuous, in place. Returns what is wrong with it, for as long as it cannot be believed. */
  follow(q: number[], atMs: number): string | null {
    const { believed } = this;
    const { limits, robot } = this.cell;
    const unseenS = (atMs - this.lastAtMs) / 1000;
    this.lastAtMs = atMs;
    for (const joint of this.hinges) {
      const near = believed ? believed[joint] : this.firstTurn(joint, q[joint], robot.home[joint]);
      const jump = q[joint] - near;
      if (Math.abs(jump) <= Math.PI) continue;
      if (this.wraps[joint]) q[joint] -= TURN_RAD * Math.round(jump / TURN_RAD);
      // In a long silence the joint may really have come that far.
      else if (believed && Math.abs(jump) > limits.velocity[joint] * unseenS) {
        const name = limits.joints[joint];
        return `${name}: its reading jumped from ${brief(near)} to ${brief(q[joint])} rad. If its encoder rolls over, set robot.joints.${name}.wraps.`;
      }
    }
    this.believed = q;
    return null;
  }

  /** A first reading inside the joint's range is taken as it is. Any other counts from the turn nearest home. */
  private firstTurn(joint: number, reading: number, home: number): number {
    const { lower, upper } = this.cell.limits;
    if (reading >= lower[joint] && reading <= upper[joint]) return reading;
    return upper[joint] - lower[joint] > TURN_RAD ? home : (lower[joint] + upper[joint]) / 2;
  }
}
