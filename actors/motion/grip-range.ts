/** How far each gripper may be closed just now. Safety narrows it, and every holder's motion keeps to it. */
export class GripRange {
  readonly lower: Float64Array;
  readonly upper: Float64Array;
  /** A stalled gripper is as closed as it will get, so no motion waits for it. */
  readonly stalled: boolean[];

  constructor(count: number) {
    this.lower = new Float64Array(count).fill(-Infinity);
    this.upper = new Float64Array(count).fill(Infinity);
    this.stalled = Array.from(this.lower, () => false);
  }

  /** The nearest position that may be sent now. */
  clamp(joint: number, position: number): number {
    return Math.max(this.lower[joint], Math.min(this.upper[joint], position));
  }

  /** Where a joint that is sent to `target` will end up. */
  endOf(joint: number, target: number): number {
    return this.stalled[joint] ? this.clamp(joint, target) : target;
  }

  /** Whether a gripper's command is waiting for its jaw on the way to `targets`. */
  holdsBack(targets: Float64Array): boolean {
    return targets.some((target, joint) => this.clamp(joint, target) !== this.endOf(joint, target));
  }
}
