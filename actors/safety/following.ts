import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import { brief } from "../numbers.ts";

/** Whether the arm is where it was told to be, allowing for each servo's lag and sag. */
export class FollowingWatch {
  /** The commands, as a servo with the cell's lag would follow them, and one with half of it. */
  private readonly lagged: Float64Array;
  private readonly halfLagged: Float64Array;
  private readonly sag: Float64Array;
  private readonly maxError: number;
  private readonly share: number;
  private readonly halfShare: number;
  private readonly names: readonly string[];
  private readonly units: readonly string[];
  private started = false;

  constructor({ robot, limits, model }: Cell) {
    this.names = limits.joints;
    this.units = model.joints.map(({ kind }) => (kind === "hinge" ? "rad" : "m"));
    this.lagged = new Float64Array(limits.joints.length);
    this.halfLagged = this.lagged.slice();
    this.maxError = robot.maxFollowingError;
    // A gripper stops short of its command whenever it holds something.
    this.sag = Float64Array.from(limits.joints, (name, joint) =>
      limits.isGripper[joint] ? Infinity : robot.joints[name].sag,
    );
    this.share = 1 / (1 + (robot.lagMs * robot.rateHz) / 1000);
    this.halfShare = 1 / (1 + (robot.lagMs * robot.rateHz) / 2000);
  }

  /** The next check starts from the command as it is then. */
  restart(): void {
    this.started = false;
  }

  /** Call once a tick, after `check`. */
  advance(sent: Float64Array): void {
    const { lagged, halfLagged } = this;
    for (let joint = 0; joint < sent.length; joint++) {
      lagged[joint] += this.share * (sent[joint] - lagged[joint]);
      halfLagged[joint] += this.halfShare * (sent[joint] - halfLagged[joint]);
    }
  }

  /** `scale` under 1 asks for a closer match, so that a fault does not flicker. */
  check(
    measured: readonly number[],
    sent: Float64Array,
    scale: number,
    maxError = this.maxError,
  ): Finding | null {
    const { lagged, halfLagged, sag } = this;
    if (!this.started) for (const model of [lagged, halfLagged]) model.set(sent);
    this.started = true;
    let worst = -1;
    let worstError = 0;
    for (let joint = 0; joint < sent.length; joint++) {
      // Where a command turns round, a quicker servo is beyond both it and the slowest one.
      const error = Math.max(
        Math.min(lagged[joint], halfLagged[joint], sent[joint]) - measured[joint],
        measured[joint] - Math.max(lagged[joint], halfLagged[joint], sent[joint]),
      );
      if (error > scale * maxError + sag[joint] && error > worstError) {
        worst = joint;
        worstError = error;
      }
    }
    if (worst < 0) return null;
    const [subject, bound] = [this.names[worst], maxError + sag[worst]];
    const message = `${subject}: ${brief(worstError)} ${this.units[worst]} from its command, beyond its lag, and ${brief(bound)} is allowed.`;
    return { code: "ARM_DISPLACED", subject, value: worstError, bound, message };
  }
}
