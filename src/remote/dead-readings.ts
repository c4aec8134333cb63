import type { Cell } from "../../actors/cell/cell.ts";
import type { RemoteArm } from "./remote-arm.ts";

/** Notices a driver that goes on stamping readings which it no longer takes: zeros, or the same ones for ever. */
export class DeadReadings {
  /** How long the joints have read exactly the same. */
  unchangedMs = 0;
  private readonly cell: Cell;
  /** What the driver's zeros come to in the cell. */
  private readonly zeros: readonly number[];
  private last: readonly number[] | null;
  private changedAtMs = Number.NaN;
  private readonly sentAtChange: Float64Array;
  private hasSentAtChange = false;

  constructor({ cell, joints, hello }: RemoteArm) {
    this.cell = cell;
    this.zeros = joints.toCell(joints.names.map(() => 0));
    this.sentAtChange = new Float64Array(joints.names.length);
    // A simulator may well start at zero. Hardware is believed to only where that is its home.
    this.last = hello.simulated ? null : cell.robot.home;
  }

  /** `sent` is null until something has been. */
  doubt(q: readonly number[], atMs: number, sent: Float64Array | null): string | null {
    const { last, zeros } = this;
    if (last && q.every((at, joint) => at === zeros[joint]) && this.jointApart(q, last) !== null)
      return "every joint reads exactly zero. Check its power and its cable.";
    const hasChanged = Number.isNaN(this.changedAtMs) || q.some((at, joint) => at !== last?.[joint]);
    this.last = [...q];
    if (hasChanged) this.changedAtMs = atMs;
    if (sent && (hasChanged || !this.hasSentAtChange)) this.sentAtChange.set(sent);
    this.hasSentAtChange = sent !== null;
    this.unchangedMs = atMs - this.changedAtMs;
    const { maxStateAgeMs, lagMs } = this.cell.robot;
    if (!sent || this.unchangedMs <= maxStateAgeMs + lagMs) return null;
    const moved = this.jointApart(sent, this.sentAtChange);
    return (
      moved &&
      `its readings have not changed for ${Math.round(this.unchangedMs)} ms, though ${moved} was told to move. They are frozen, or its motors are off.`
    );
  }

  private jointApart(one: ArrayLike<number>, other: ArrayLike<number>): string | null {
    const { limits, robot } = this.cell;
    const isApart = (name: string, joint: number): boolean =>
      !limits.isGripper[joint] &&
      Math.abs(one[joint] - other[joint]) > robot.maxFollowingError + robot.joints[name].sag;
    return limits.joints.find(isApart) ?? null;
  }
}
