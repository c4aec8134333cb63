import type { Truth } from "../../machines/signals.ts";
import type { Cell } from "../cell/cell.ts";
import { type GripperSettings, squeezeOf } from "../cell/gripper.ts";
import { Stillness } from "../stillness.ts";

/** Shares of the gripper's travel. */
const SQUEEZE = 0.05;
const NEARLY_OPEN = 0.85;
const STILL = 0.02;
/** Of `squeeze`, which is all that a stalled gripper is left with. */
const HOLDING = 0.625;

/** What the first gripper's command and position say of its grip. */
export class GripEvidence {
  gripped: Truth = "unknown";
  open: Truth = "unknown";
  private readonly stillness: Stillness;
  private readonly holdingShare: number;

  private constructor(
    readonly joint: number,
    private readonly ends: GripperSettings,
  ) {
    const travel = Math.abs(ends.open - ends.closed);
    this.stillness = new Stillness(STILL * travel, [joint]);
    this.holdingShare = Math.min(SQUEEZE, (HOLDING * squeezeOf(ends)) / travel);
  }

  static of({ limits, robot }: Cell): GripEvidence | null {
    const joint = limits.isGripper.indexOf(true);
    const ends = robot.joints[limits.joints[joint]]?.gripper;
    return ends ? new GripEvidence(joint, ends) : null;
  }

  update(q: readonly number[], sent: Float64Array, nowMs: number): void {
    const { open, closed } = this.ends;
    const measured = (q[this.joint] - closed) / (open - closed);
    const commanded = (sent[this.joint] - closed) / (open - closed);
    const still = this.stillness.update(q, nowMs);
    // A closing gripper also trails its command. Only one that has stopped short is holding something.
    this.gripped = measured - commanded > this.holdingShare ? still || "unknown" : false;
    this.open = measured > NEARLY_OPEN && commanded > NEARLY_OPEN;
  }
}
