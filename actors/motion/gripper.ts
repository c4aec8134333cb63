import type { GripRange } from "./grip-range.ts";
import type { StepLimits } from "./limits.ts";
import type { Path } from "./path.ts";

/** A target that turns back by this share of the range has made an event: an open or a close. */
const SWING_SHARE = 0.15;
/** An event is complete within this share of the range. */
const ARRIVAL_SHARE = 0.02;
const MAX_WAITING = 8;
const HISTORY = 256;

/** Finds the turning points of a signal, ignoring any wobble smaller than a swing. */
class Turns {
  /** The last turning point, and whether it was a high (1) or a low (-1). */
  turn = 0;
  side = 0;
  private readonly swing: number;
  private heading = 0;
  private extreme = 0;

  constructor(swing: number) {
    this.swing = swing;
  }

  reset(value: number): void {
    this.heading = 0;
    this.extreme = value;
    this.turn = value;
  }

  /** True when `value` shows that the signal has turned. */
  feed(value: number): boolean {
    const change = value - this.extreme;
    if (this.heading * change > 0) this.extreme = value;
    if (this.heading * change > 0 || Math.abs(change) < this.swing) return false;
    const turned = this.heading !== 0;
    this.turn = this.extreme;
    this.side = this.heading;
    this.heading = Math.sign(change);
    this.extreme = value;
    return turned;
  }
}

/** One gripper's target. The path's clock does not wait for a gripper, so its events wait here, in order. */
export class GripperEvents {
  readonly joint: number;
  private readonly swing: number;
  private readonly arrival: number;
  private readonly turns: Turns;
  private readonly grip: GripRange;
  /** Turning points not yet reached, oldest first. They alternate between highs and lows. */
  private readonly waiting = new Float64Array(MAX_WAITING);
  private waitingCount = 0;
  private firstSide = 0;
  /** The extremes sent since the last event. */
  private lowest = 0;
  private highest = 0;
  /** A ring of past targets, each with the odometer when it was set. */
  private readonly pastTargets = new Float64Array(HISTORY);
  private readonly pastMs = new Float64Array(HISTORY);
  private recorded = 0;

  constructor(joint: number, limits: StepLimits) {
    const range = limits.upper[joint] - limits.lower[joint];
    this.joint = joint;
    this.grip = limits.grip;
    this.swing = SWING_SHARE * range;
    this.arrival = ARRIVAL_SHARE * range;
    this.turns = new Turns(this.swing);
  }

  /** Drops what is waiting, for a start from `position`. */
  restart(position: number): void {
    this.turns.reset(position);
    this.waitingCount = 0;
    this.lowest = position;
    this.highest = position;
  }

  forget(): void {
    this.recorded = 0;
  }

  /** Where to send the gripper, which is at `position`, when the path says `wanted`. */
  target(wanted: number, position: number, progressMs: number): number {
    this.lowest = Math.min(this.lowest, position);
    this.highest = Math.max(this.highest, position);
    this.feed(wanted, position);
    const turn = this.grip.endOf(this.joint, this.waiting[0]);
    if (this.waitingCount > 0 && this.firstSide * (turn - position) <= this.arrival) {
      this.waiting.copyWithin(0, 1);
      this.waitingCount--;
      this.firstSide = -this.firstSide;
      this.lowest = position;
      this.highest = position;
    }
    const target = this.waitingCount > 0 ? this.waiting[0] : wanted;
    this.record(target, progressMs);
    return target;
  }

  /** Takes on the events of `path` before `place`, but for those played since the odometer read `mark`. */
  recover(path: Path, place: number, mark: number, position: number): void {
    const skipped = new Turns(this.swing);
    skipped.reset(path.points[this.joint]);
    let played: number[] | null = null;
    for (let knot = 1; knot < place + 1; knot++) {
      const previous = skipped.turn;
      if (!skipped.feed(path.gripAt(Math.min(knot, place), this.joint))) continue;
      const { turn, side } = skipped;
      played ??= this.targetsSince(mark);
      const match = played.findIndex((target) => side * (target - (turn + previous) / 2) > 0);
      played.splice(0, match < 0 ? played.length : match);
      if (match < 0) this.feed(turn, position);
    }
  }

  private feed(wanted: number, position: number): void {
    if (!this.turns.feed(wanted)) return;
    const { turn, side } = this.turns;
    const missedBy = side > 0 ? turn - this.highest : this.lowest - turn;
    this.lowest = position;
    this.highest = position;
    if (this.waitingCount === 0 && missedBy <= this.arrival) return;
    if (this.waitingCount === 0) this.firstSide = side;
    // A policy that flutters faster than the gripper can move loses its latest open and close.
    if (this.waitingCount === MAX_WAITING) this.waitingCount -= 2;
    this.waiting[this.waitingCount++] = turn;
  }

  private record(target: number, progressMs: number): void {
    const last =
      this.recorded > 0 ? this.pastTargets[(this.recorded - 1) % HISTORY] : Number.POSITIVE_INFINITY;
    if (Math.abs(target - last) < this.swing / 2) return;
    this.pastTargets[this.recorded % HISTORY] = target;
    this.pastMs[this.recorded++ % HISTORY] = progressMs;
  }

  /** The target in force at `mark`, those that followed it, and those still waiting. */
  private targetsSince(mark: number): number[] {
    const targets = Array.from(this.waiting.subarray(0, this.waitingCount));
    for (let entry = this.recorded - 1; entry >= Math.max(0, this.recorded - HISTORY); entry--) {
      targets.unshift(this.pastTargets[entry % HISTORY]);
      if (this.pastMs[entry % HISTORY] <= mark) break;
    }
    return targets;
  }
}
