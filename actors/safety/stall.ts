import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import { type GripperSettings, squeezeOf } from "../cell/gripper.ts";
import type { GripRange } from "../motion/grip-range.ts";
import { brief } from "../numbers.ts";

/** Shares of the squeeze: a jaw's noise, and the lead of its command from which it counts as pressing. */
const NOISE = 1 / 8;
const PRESSING = 1 / 2;
/** A part that springs back opens a stalled jaw ever more slowly. The command gives way in steps of this share. */
const GIVE = 1 / 64;
/** A pressing jaw is stalled once it has stood still for its lag and this long. */
const STALL_MS = 100;

/**
 * Bounds how far one gripper's command goes past its jaw, which is what a position servo's effort grows with.
 * Positions here are signed so that they rise as the gripper opens.
 */
export class StallWatch {
  private readonly sign: number;
  private readonly squeeze: number;
  private readonly windowMs: number;
  /** The jaw without its noise, and never more closed than it is. */
  private jaw = -Infinity;
  private stoodAt = Infinity;
  private stoodSinceMs = 0;

  private constructor(
    private readonly cell: Cell,
    private readonly joint: number,
    private readonly settings: GripperSettings,
    private readonly range: GripRange,
  ) {
    this.sign = Math.sign(settings.open - settings.closed);
    this.squeeze = squeezeOf(settings);
    this.windowMs = cell.robot.lagMs + STALL_MS;
  }

  static allOf(cell: Cell, range: GripRange): StallWatch[] {
    return cell.limits.joints.flatMap((name, joint) => {
      const { gripper } = cell.robot.joints[name];
      return gripper ? [new StallWatch(cell, joint, gripper, range)] : [];
    });
  }

  /** Sets the gripper's range. Gives a finding when a stall begins. */
  update(q: readonly number[], sent: Float64Array, atMs: number): Finding | null {
    const { joint, range, sign, squeeze } = this;
    const measured = sign * q[joint];
    const wasStalled = range.stalled[joint];
    const isStalled = this.isStalled(measured, sign * sent[joint], atMs);
    // A held part creeps, and a command that crept after it would never be at rest.
    if (!(wasStalled && isStalled))
      this.jaw = Math.max(measured, Math.min(measured + NOISE * squeeze, this.jaw));
    else if (measured > this.jaw) this.jaw = measured + GIVE * squeeze;
    const least = isStalled || this.settings.gentle ? this.jaw - squeeze : -Infinity;
    (sign > 0 ? range.lower : range.upper)[joint] = sign * least;
    range.stalled[joint] = isStalled;
    return isStalled && !wasStalled ? this.finding(q[joint]) : null;
  }

  private isStalled(measured: number, commanded: number, atMs: number): boolean {
    const { squeeze } = this;
    const presses = measured - commanded > PRESSING * squeeze;
    if (presses && this.range.stalled[this.joint]) return true;
    if (!presses || Math.abs(measured - this.stoodAt) > NOISE * squeeze) {
      this.stoodAt = measured;
      this.stoodSinceMs = atMs;
    }
    return atMs - this.stoodSinceMs >= this.windowMs;
  }

  private finding(value: number): Finding {
    const { joint, squeeze: bound } = this;
    const subject = this.cell.limits.joints[joint];
    const unit = this.cell.model.joints[joint].kind === "hinge" ? "rad" : "m";
    const message = `${subject}: stalled at ${brief(value)} ${unit}. It holds, with its command at most ${brief(bound)} ${unit} further.`;
    return { code: "GRIPPER_STALLED", subject, value, bound, message };
  }
}
