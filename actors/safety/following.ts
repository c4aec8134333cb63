import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import { brief } from "../numbers.ts";

/** Whether the arm is where it was told to be, allowing for each servo's lag and sag. */
export class FollowingWatch {
  /** The commands, as a servo with the cell's lag would follow them. */
  private readonly lagged: Float64Array;
  private readonly allowed: Float64Array;
  private readonly share: number;
  private readonly names: readonly string[];
  private readonly units: readonly string[];
  private started = false;

  constructor({ robot, limits, model }: Cell) {
    this.names = limits.joints;
    this.units = model.joints.map(({ kind }) => (kind === "hinge" ? "rad" : "m"));
    this.lagged = new Float64Array(limits.joints.length);
    // A gripper stops short of its command whenever it holds something.
    this.allowed = Float64Array.from(limits.joints, (name, joint) =>
      limits.isGripper[joint] ? Infinity : robot.maxFollowingError + robot.joints[name].sag,
    );
    this.share = 1 / (1 + (robot.lagMs * robot.rateHz) / 1000);
  }

  /** Call once a tick, after `check`. */
  advance(sent: Float64Array): void {
    const { lagged } = this;
    for (let joint = 0; joint < sent.length; joint++)
      lagged[joint] += this.share * (sent[joint] - lagged[joint]);
  }

  /** `scale` under 1 asks for a closer match, so that a fault does not flicker. */
  check(measured: readonly number[], sent: Float64Array, scale: number): Finding | null {
    const { lagged, allowed } = this;
    if (!this.started) lagged.set(sent);
    this.started = true;
    let worst = -1;
    let worstError = 0;
    for (let joint = 0; joint < sent.length; joint++) {
      const error = Math.max(
        Math.min(lagged[joint], sent[joint]) - measured[joint],
        measured[joint] - Math.max(lagged[joint], sent[joint]),
      );
      if (error > scale * allowed[joint] && error > worstError) {
        worst = joint;
        worstError = error;
      }
    }
    if (worst < 0) return null;
    const [subject, bound] = [this.names[worst], allowed[worst]];
    const message = `${subject}: ${brief(worstError)} ${this.units[worst]} from its command, and ${brief(bound)} is allowed.`;
    return { code: "ARM_DISPLACED", subject, value: worstError, bound, message };
  }
}
