import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { Lease, Mode, Signal } from "../../machines/signals.ts";
import type { Bus } from "../bus.ts";
import { commandKindOf } from "../cell/command-kind.ts";
import type { Clearance } from "../geometry/clearance.ts";
import type { Kinematics } from "../geometry/kinematics.ts";
import type { InputOf } from "../inputs.ts";
import { brakeStep } from "../motion/brake.ts";
import { checkStep } from "../motion/check-step.ts";
import type { StepLimits } from "../motion/limits.ts";
import { MotionState } from "../motion/state.ts";
import { copyOf } from "../numbers.ts";
import { clearanceOf, type OwnerContext } from "../owner.ts";
import type { CommandPacket, StatePacket, StepPacket } from "../packets.ts";
import { BaseGate } from "./base-gate.ts";
import { TorqueStage } from "./torque-stage.ts";

/**
 * The only way to an executor. It sends a step only under the live lease, in time, and when a stop from
 * it fits every limit. Otherwise it continues the stop that it checked with the last step it sent.
 * It is no actor and depends on none.
 */
export class Gate {
  /** From a re-seeding until the next command, which is the stop's next step. */
  isReseeded = false;
  private readonly say: OwnerContext["say"];
  private readonly bus: Bus;
  private readonly limits: StepLimits;
  private readonly sent: MotionState;
  private readonly clearance: Clearance;
  private readonly trial: MotionState;
  private readonly stop: Float64Array;
  private readonly gripper: number;
  private readonly torques: TorqueStage | null;
  private readonly base: BaseGate | null;
  private lease: Lease | null = null;
  private offer: Lease | null = null;
  private mode: Mode = "position";
  private step: StepPacket | null = null;
  private latched = false;
  private toolSpeedMps: number;
  private refusal: ReasonCode | null = null;

  constructor(context: OwnerContext, measured: Kinematics) {
    const { bus, cell, skill, limits, sent } = context;
    this.bus = bus;
    this.say = context.say;
    this.limits = limits;
    this.sent = sent;
    this.clearance = clearanceOf(context);
    this.trial = new MotionState(limits.count);
    this.stop = new Float64Array(limits.count);
    this.gripper = limits.isGripper.indexOf(true);
    this.torques = commandKindOf(cell, skill) === "torque" ? new TorqueStage(context, measured) : null;
    this.base = cell.base ? new BaseGate(context, cell.base) : null;
    bus.signal$.subscribe(({ signal }) => this.hear(signal));
    this.toolSpeedMps = skill.cards[0].toolSpeedMps;
    bus.scene$.subscribe(({ touches, held, toolSpeedMps }) => {
      this.clearance.configure(touches, held);
      this.toolSpeedMps = toolSpeedMps;
    });
    bus.step$.subscribe((step) => {
      this.step = step;
    });
  }

  /** Drops the lease, and takes no other until fallback lifts the stop. */
  latch(): void {
    this.latched = true;
    this.lease = null;
    this.offer = null;
  }

  /** Goes on from where the executor really is. */
  reseed({ afterCycle, steps, position, velocity, acceleration }: InputOf<"executor.stopped">): void {
    this.sent.position.set(position);
    this.sent.velocity.set(velocity);
    this.sent.acceleration.set(acceleration);
    this.isReseeded = true;
    if (!this.lease) return;
    const message = `The executor played ${steps} steps of the stop by itself after command ${afterCycle}.`;
    this.say("safety", { type: "notice", finding: { code: "COMMANDS_LATE", value: steps, message } });
  }

  send(state: StatePacket): CommandPacket {
    const { base } = this;
    this.refusal = null;
    const isFree = !base || base.freesArm(this.lease, state);
    const step = isFree ? this.admitted() : null;
    const velocity = base ? base.send(this.lease, state) : null;
    this.isReseeded = false;
    // Read only now, since a refusal can end the lease.
    const { bus, lease } = this;
    const sent = step ? step.next : this.braked();
    this.sent.push(sent);
    const torque = this.torques ? this.torques.torque(this.sent, step?.effort) : null;
    return {
      source: "gate",
      seq: bus.nextSeq(),
      cycle: bus.cycle,
      epoch: bus.epoch,
      t: bus.nowMs,
      eventT: bus.nowMs,
      valid: true,
      holder: lease ? lease.holder : "NONE",
      lease: lease ? lease.id : null,
      resource: lease ? lease.resource : null,
      mode: this.mode,
      offer: this.offer,
      card: bus.card,
      chunkId: step ? step.chunkId : null,
      observedAt: step ? step.observedAt : null,
      proposed: step ? step.proposed : null,
      projected: step ? step.projected : null,
      sent,
      torque,
      gripper: this.gripper < 0 ? null : sent[this.gripper],
      base: velocity,
      binding: this.torques?.binding ?? (step ? step.binding : (this.refusal ?? base?.binding ?? null)),
      stopping: !step && !base?.isDriven,
      demand: step ? step.demand : null,
      queueMs: step ? step.queueMs : 0,
    };
  }

  private braked(): number[] {
    brakeStep(this.sent, this.limits, this.stop);
    return copyOf(this.stop);
  }

  private admitted(): StepPacket | null {
    const { bus, lease, step } = this;
    if (lease?.resource !== "arm") return null;
    const source = lease.mode === "position" ? "feasibility" : "contact";
    const isDue = step?.cycle === bus.cycle && step.epoch === lease.epoch && step.source === source;
    const due = isDue && !this.isReseeded ? step : null;
    const finding = this.torques?.objection(due?.effort) ?? (due && this.objection(due));
    if (!finding) return due;
    this.refusal = finding.code;
    bus.refusal$.next(bus.packet("gate", finding));
    return null;
  }

  private objection(step: StepPacket): Finding | null {
    if (!(this.bus.nowMs <= step.expiresAt)) {
      return { code: "STALE_ACTION", message: "The action is past its age limit." };
    }
    const outside = checkStep(this.sent, step.next, this.limits);
    if (outside) return outside;
    this.trial.copyFrom(this.sent);
    this.trial.push(step.next);
    return this.clearance.checkStop(this.trial, this.toolSpeedMps);
  }

  private hear(signal: Signal): void {
    if (signal.type === "stop.latch") this.latch();
    else if (signal.type === "stop.unlatch") this.latched = false;
    else if (signal.type === "lease.revoked") this.lease = this.offer = null;
    else if (signal.type === "lease.offered" && !this.latched) this.offer = signal.lease;
    else if (signal.type === "lease.granted" && signal.lease === this.offer) {
      this.lease = signal.lease;
      this.offer = null;
      this.mode = signal.lease.mode;
      this.bus.epoch = signal.lease.epoch;
    }
  }
}
