import type { Finding } from "../../machines/reasons.ts";
import type { ContactSettings } from "../cell/contact.ts";
import type { OwnerContext } from "../owner.ts";
import type { CommandPacket, StatePacket } from "../packets.ts";
import { forceLimitN } from "./force-limit.ts";
import type { Law } from "./laws/law.ts";
import { overBound } from "./over-bound.ts";
import { ToolTravel } from "./tool-travel.ts";
import { BiasWatch } from "./watches/bias.ts";
import { ClippingWatch } from "./watches/clipping.ts";
import { DirectionWatch } from "./watches/direction.ts";
import { RingingWatch } from "./watches/ringing.ts";
import type { Wrench } from "./wrench.ts";

const SWING_SHARE_OF_LIMIT = 0.2;

/** Judges the wrench, whatever the controller makes of it. */
export class WrenchMonitor {
  readonly bias: BiasWatch;
  readonly travel: ToolTravel;
  /** Whether a bound of the law or of the gate's torque held the last command back. */
  saturated = false;
  /** Whether the last command was the law's. */
  stepped = false;
  private readonly maxForceN: number;
  private readonly periodS: number;
  private readonly clipping: ClippingWatch;
  readonly direction: DirectionWatch;
  private readonly ringing: readonly RingingWatch[];
  private clipped: Finding | null = null;
  /** Kept until a lease has been told of it. */
  private turned: Finding | null = null;
  private saturatedMs = 0;

  constructor(
    { skill, limits }: OwnerContext,
    private readonly settings: ContactSettings,
    private readonly wrench: Wrench,
  ) {
    this.maxForceN = forceLimitN(settings, skill);
    const { maxSwingN = SWING_SHARE_OF_LIMIT * this.maxForceN } = settings.monitor;
    this.periodS = limits.periodS;
    this.bias = new BiasWatch(settings, wrench);
    this.travel = new ToolTravel(wrench.toolRotation);
    this.clipping = new ClippingWatch(settings, wrench);
    this.direction = new DirectionWatch(settings, wrench, limits.periodS);
    this.ringing = [0, 1, 2].map(() => new RingingWatch(maxSwingN));
  }

  get insideEnvelope(): boolean {
    return this.wrench.forceN <= this.maxForceN && this.wrench.torqueNm <= this.settings.maxTorqueNm;
  }

  /** At the grant of a compliant lease. */
  begin(inFreeSpace: boolean): void {
    if (inFreeSpace) this.bias.tare();
    this.direction.reset();
    this.saturatedMs = 0;
  }

  /** Call on every tick, after the wrench's update. */
  observe(packet: StatePacket): void {
    this.travel.update(packet);
    if (!this.wrench.advanced || !packet.wrench) return;
    this.clipped = this.clipping.judge(packet.wrench);
    this.turned ??= this.direction.turned(packet.wrench);
  }

  observeCommand({ binding, stopping, mode }: CommandPacket, law: Law): void {
    this.stepped = !stopping && mode !== "position";
    this.saturated =
      binding === "TORQUE_LIMIT" || binding === "TORQUE_RATE_LIMIT" || (this.stepped && law.saturated);
  }

  /** Why the sensor cannot be believed, if so. */
  sensorFault(nowMs: number): Finding | null {
    return this.wrench.feed.fault(nowMs) ?? this.turned ?? this.clipped ?? this.bias.finding;
  }

  /** Call on each tick of a compliant lease. A cause comes before what it would lead to. */
  anomaly(nowMs: number, law: Law, mayPull: boolean): Finding | null {
    const finding =
      this.sensorFault(nowMs) ?? this.overload() ?? this.judgeSample(law, mayPull) ?? this.saturation();
    if (finding === this.turned) this.turned = null;
    return finding;
  }

  private overload(): Finding | null {
    const { wrench, settings } = this;
    if (this.insideEnvelope) return null;
    return wrench.forceN > this.maxForceN
      ? overBound("FORCE_LIMIT", "the force is", wrench.forceN, this.maxForceN, "N")
      : overBound("FORCE_LIMIT", "the torque is", wrench.torqueNm, settings.maxTorqueNm, "N·m");
  }

  private judgeSample(law: Law, mayPull: boolean): Finding | null {
    const { wrench, ringing } = this;
    if (!wrench.advanced) return null;
    let finding = this.direction.judge(law, mayPull, this.travel.advanceMps);
    for (let axis = 0; axis < 3; axis++)
      finding ??= ringing[axis].judge(wrench.value[axis], wrench.sampledAtMs);
    return finding;
  }

  /** Free ticks count against saturated ones, so that a flickering bound is seen too. */
  private saturation(): Finding | null {
    const bound = this.settings.monitor.maxSaturatedMs;
    const value = Math.max(0, this.saturatedMs + (this.saturated ? 1000 : -1000) * this.periodS);
    this.saturatedMs = value;
    if (value <= bound) return null;
    const message = `controller: at a bound for ${value.toFixed(0)} ms, the limit is ${bound}.`;
    return { code: "CONTROLLER_SATURATED", subject: "controller", value, bound, message };
  }
}
