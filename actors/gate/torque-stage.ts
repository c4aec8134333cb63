import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import { Feedback } from "../drives/feedback.ts";
import { holdTorque } from "../drives/hold.ts";
import { type TorqueLimits, torqueLimitsOf } from "../drives/torque-limits.ts";
import { TorqueShaper } from "../drives/torque-shaper.ts";
import { Gravity } from "../geometry/gravity.ts";
import type { Kinematics } from "../geometry/kinematics.ts";
import type { MotionState } from "../motion/state.ts";
import type { OwnerContext } from "../owner.ts";
import type { StepPacket } from "../packets.ts";
import { RunawayWatch } from "./runaway.ts";

/** The gate's part on a torque arm: a torque for every command, and a watch on what the arm makes of it. */
export class TorqueStage {
  private readonly limits: TorqueLimits;
  private readonly feedback: Feedback;
  private readonly runaway: RunawayWatch;
  private readonly shaper: TorqueShaper<"law" | "servo" | "blind">;
  private readonly gravity: Gravity | null;
  private readonly wanted: Float64Array;

  /** `measured` is kept at the last valid reading. */
  constructor(
    { bus, cell, limits }: OwnerContext,
    private readonly measured: Kinematics,
  ) {
    this.limits = torqueLimitsOf(cell);
    this.feedback = new Feedback(cell, "torque");
    this.runaway = new RunawayWatch(cell, limits);
    this.shaper = new TorqueShaper(this.limits, cell.robot.rateHz);
    this.gravity = cell.robot.compensatesGravity ? null : new Gravity(cell.model, cell.robot);
    this.wanted = new Float64Array(limits.count);
    bus.state$.subscribe((state) => {
      this.feedback.observe(state, state.t);
      this.runaway.update(this.feedback);
    });
  }

  /** What shaped the last torque. `STALE_STATE` tells the executor that this only carries the arm's weight. */
  get binding(): ReasonCode | null {
    return this.feedback.blind ? "STALE_STATE" : this.shaper.binding;
  }

  objection(effort: StepPacket["effort"]): Finding | null {
    if (effort && (effort.length !== this.wanted.length || !effort.every(Number.isFinite)))
      return { code: "RUNAWAY", message: "The law's torque is not a finite number for each joint." };
    return this.runaway.finding;
  }

  /** For the command that `sent` has just taken. Without a law's `effort`, the joint servo follows `sent`. */
  torque(sent: MotionState, effort: StepPacket["effort"]): number[] {
    const { feedback, wanted, shaper } = this;
    feedback.compare(sent);
    if (this.gravity) this.gravity.torque(this.measured, wanted);
    else wanted.fill(0);
    // Stryker disable next-line StringLiteral: a source's name need only differ from the others
    if (feedback.blind) return shaper.next("blind", wanted);
    // Stryker disable next-line EqualityOperator: a typed array drops a write past its end
    if (effort) for (let joint = 0; joint < wanted.length; joint++) wanted[joint] += effort[joint];
    else holdTorque(this.limits, feedback, wanted, wanted);
    // Stryker disable next-line StringLiteral: a source's name need only differ from the others
    return shaper.next(effort ? "law" : "servo", wanted);
  }
}
