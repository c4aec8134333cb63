import type { Cell } from "../cell/cell.ts";
import { Feedback, type Sensed } from "../drives/feedback.ts";
import { holdTorque } from "../drives/hold.ts";
import { type TorqueLimits, torqueLimitsOf } from "../drives/torque-limits.ts";
import { TorqueShaper } from "../drives/torque-shaper.ts";
import { Gravity } from "../geometry/gravity.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import { ROUNDING_MARGIN } from "../motion/limits.ts";
import type { MotionState } from "../motion/state.ts";
import { brief } from "../numbers.ts";
import type { Drive, DriveCommand, ExecutorCommand } from "./drive.ts";

/** Each change of source carries the last torque over, so changing back and forth would leave the arm with no feedback. */
const TRUST_AFTER_MS = 100;

/** Passes the gate's torque on. Without one that it can trust, it holds the arm from its own readings. */
export class TorqueDrive implements Drive {
  private readonly limits: TorqueLimits;
  private readonly feedback: Feedback;
  private readonly shaper: TorqueShaper<"gate" | "own" | "blind">;
  private readonly gravity: Gravity;
  private readonly placed: Kinematics;
  private readonly wanted: Float64Array;
  private nowMs = 0;
  private wasTimely = true;
  /** The last tick with no timely command, and whether its gap began soon after the one before. */
  private gapAtMs = -Infinity;
  private isFlapping = false;
  private last: ExecutorCommand | null = null;

  constructor(private readonly cell: Cell) {
    this.limits = torqueLimitsOf(cell);
    this.feedback = new Feedback(cell, "torque");
    this.shaper = new TorqueShaper(this.limits, cell.robot.rateHz);
    this.gravity = new Gravity(cell.model, cell.robot);
    this.placed = new Kinematics(cell.model);
    this.wanted = new Float64Array(cell.limits.joints.length);
  }

  observe(reading: Sensed, nowMs: number): void {
    this.nowMs = nowMs;
    this.feedback.observe(reading, nowMs);
  }

  objection(command: ExecutorCommand): string | null {
    const { limits, last } = this;
    const { torque, cycle } = command;
    const names = this.cell.limits.joints;
    this.last = null;
    if (torque?.length !== names.length) return "A command has no torque for each joint.";
    for (let joint = 0; joint < names.length; joint++) {
      if (!(Math.abs(torque[joint]) <= limits.torque[joint]))
        return `${names[joint]}: a torque of ${brief(torque[joint])} is past its limit.`;
      // A new runtime counts its cycles afresh.
      if (!last?.torque || cycle <= last.cycle) continue;
      const change = Math.abs(torque[joint] - last.torque[joint]);
      if (change > limits.step[joint] * (1 + ROUNDING_MARGIN) * (cycle - last.cycle))
        return `${names[joint]}: a torque step of ${brief(change)} is past its rate limit.`;
    }
    this.last = command;
    return null;
  }

  next(played: MotionState, command: DriveCommand | null): readonly number[] | null {
    const { feedback, shaper, wanted } = this;
    feedback.compare(played);
    // A torque answers one reading. Played later, it is feedback with a delay, which shakes the arm apart.
    const isTimely = command !== null && (command.t ?? this.nowMs) === this.nowMs;
    if (!isTimely) this.noteGap();
    this.wasTimely = isTimely;
    const isSteady = !this.isFlapping || this.nowMs - this.gapAtMs >= TRUST_AFTER_MS;
    const isTrusted = isTimely && isSteady && !feedback.blind;
    if (isTrusted && command?.torque && command.binding !== "STALE_STATE")
      return shaper.next("gate", command.torque);
    this.weigh(feedback.blind ? played.position : feedback.q);
    if (feedback.blind) {
      // Not written, but the stream takes up again from about what the driver's hold gives.
      shaper.next("blind", wanted);
      return null;
    }
    holdTorque(this.limits, feedback, wanted, wanted);
    return shaper.next("own", wanted);
  }

  private noteGap(): void {
    if (this.wasTimely) this.isFlapping = this.nowMs - this.gapAtMs < TRUST_AFTER_MS;
    this.gapAtMs = this.nowMs;
  }

  private weigh(q: ArrayLike<number>): void {
    this.wanted.fill(0);
    if (this.cell.robot.compensatesGravity) return;
    this.placed.update(q);
    this.gravity.torque(this.placed, this.wanted);
  }
}
