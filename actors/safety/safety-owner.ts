import { type Finding, RESPONSES, type ReasonCode, severityOf } from "../../machines/reasons.ts";
import type { safetyChart } from "../../machines/safety.ts";
import type { Resource } from "../../machines/signals.ts";
import { commandKindOf, maxStateAgeMs } from "../cell/command-kind.ts";
import { Frames } from "../frames.ts";
import { Clearance } from "../geometry/clearance.ts";
import { brief } from "../numbers.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { CollisionWatch } from "./collision.ts";
import { StallWatch } from "./stall.ts";

/** Mirrors the stop input and the watchdogs into the safety chart. */
export class SafetyOwner extends OwnerActor<typeof safetyChart> {
  /** The trips whose cause is still there. */
  private readonly causes = new Set<ReasonCode>();
  private readonly following: CollisionWatch;
  private readonly stalls: readonly StallWatch[];
  private readonly frames: Frames;
  private readonly maxAgeMs: number;
  private blind = false;
  private readonly executorFaults: Record<Resource, ReasonCode | null> = { arm: null, base: null };
  private measuredAtMs = Number.NaN;
  private baseAtMs = Number.NaN;
  private displacement: Finding | null = null;
  /** While the arm is displaced, the error at which it is stopped again. */
  private stopAgainAbove = Infinity;
  private yields = false;

  constructor(context: OwnerContext) {
    super("safety", context);
    this.maxAgeMs = maxStateAgeMs(context.cell, commandKindOf(context.cell, context.skill));
    this.frames = new Frames(context.cell.cameras);
    this.onInput("frame", (frame) => this.frames.add(frame, this.bus.nowMs));
    const { cell, skill, limits } = context;
    const clearance = new Clearance(cell.model, skill.world, limits, { stance: this.bus });
    this.following = new CollisionWatch(cell, clearance);
    this.stalls = StallWatch.allOf(cell, limits.grip);
    this.listen(this.bus.scene$, ({ touches, held }) => clearance.configure(touches, held));
    this.onSignal("lease.granted", ({ lease }) => {
      this.yields = lease.mode !== "position";
      // A person may jog a blocked arm free, but not further in.
      const { value = Infinity, bound = 0 } = this.displacement ?? {};
      this.stopAgainAbove = lease.holder === "fallback" ? Infinity : value + bound / 2;
    });
    this.onInput("executor", ({ report, resource = "arm" }) => {
      const faults = this.executorFaults;
      const earlier = faults[resource];
      if (!report || report.fault?.code === earlier) return;
      faults[resource] = report.fault?.code ?? null;
      if (report.fault) this.trip(report.fault);
      if (earlier && !Object.values(faults).includes(earlier)) this.clear(earlier);
    });
    this.onInput("teleport", () => this.following.restart());
    this.onInput("watchdog", ({ code, message }) => {
      this.trip({ code, message });
      // A record that has lost a packet never becomes whole again, nor does a card grow or come back.
      if (!["LOG_LOST", "LEDGER_FAILED", "TRIAL_EXPIRED", "TRIAL_STEP"].includes(code)) this.clear(code);
    });
    this.listen(this.bus.refusal$, ({ code, message, subject, value, bound }) => {
      if (code !== "RUNAWAY") return;
      this.trip({ code, message, subject, value, bound });
      this.clear(code);
    });
    // A stop raised elsewhere is an owner that died, which no reset can mend.
    this.listen(this.bus.signal$, ({ source, signal }) => {
      if (source === "safety" || signal.type !== "fault") return;
      if (severityOf(signal.reason) >= RESPONSES.CONTROLLER_STOP.severity) this.causes.add(signal.reason);
    });
  }

  /** Unlike the other owners, safety sees every state, valid or not. */
  override sense(state: StatePacket): void {
    const hasBase = state.baseStill !== null;
    if (state.stop) this.trip({ code: "EXTERNAL_STOP", message: "The external stop input is on." });
    else if (state.valid && (state.base || !hasBase)) this.clear("EXTERNAL_STOP");
    // A reading that is served again says where the arm was, and would pass for an arm that is blocked.
    if (state.valid && state.eventT !== this.measuredAtMs) {
      this.checkFollowing(state);
      this.checkGrippers(state);
    }
    this.following.advance(this.context.sent.position);
    if (state.valid) this.measuredAtMs = state.eventT;
    if (state.base) this.baseAtMs = state.baseT;
    const hasBegun = !Number.isNaN(this.measuredAtMs) && !(hasBase && Number.isNaN(this.baseAtMs));
    const fresh = hasBegun ? this.checkAge(state) : this.awaitFirstState(state);
    const sees = this.checkCameras(state.t);
    this.attest("robotIsReady", fresh && sees && !this.displacement);
  }

  private awaitFirstState({ t }: StatePacket): false {
    const { name, robot } = this.context.cell;
    const bound = robot.startTimeoutS * 1000;
    if (t > bound) {
      const mute = Number.isNaN(this.measuredAtMs) ? "robot" : "base";
      const message = `The ${mute} of cell "${name}" gave no valid state within ${robot.startTimeoutS} s.`;
      this.trip({ code: "ROBOT_NOT_READY", subject: name, value: t, bound, message });
    }
    return false;
  }

  private checkAge({ t }: StatePacket): boolean {
    const baseBound = this.context.cell.robot.maxStateAgeMs;
    const ofBase = Math.abs(t - this.baseAtMs) > baseBound;
    const value = t - (ofBase ? this.baseAtMs : this.measuredAtMs);
    const bound = ofBase ? baseBound : this.maxAgeMs;
    // A stamp far in the future is from another clock, and would never grow old.
    if (Math.abs(value) <= bound) {
      this.clear("ROBOT_NOT_READY");
      this.clear("STALE_STATE");
      return true;
    }
    const hint = value < 0 ? " Stamp it with the `nowMs` that `read` is given." : "";
    const message = `The ${ofBase ? "base's " : ""}last valid state is ${brief(value)} ms old, the limit is ${bound} ms.${hint}`;
    this.trip({ code: "STALE_STATE", value, bound, message });
    return false;
  }

  private checkCameras(nowMs: number): boolean {
    const finding = this.frames.stalest(nowMs);
    if (finding && !this.blind) this.raise(finding);
    this.blind = finding !== null;
    return !this.blind && this.frames.allSeen;
  }

  private checkFollowing({ q }: StatePacket): void {
    const { displacement } = this;
    const finding = this.following.check(q, this.context.sent.position, displacement ? 0.5 : 1, this.yields);
    this.displacement = finding;
    if (!finding || (displacement && (finding.value ?? 0) <= this.stopAgainAbove)) return;
    this.stopAgainAbove = Infinity;
    this.raise(finding);
    this.note({ ...finding, code: "STATE_DIVERGED" });
  }

  private checkGrippers({ q, eventT }: StatePacket): void {
    for (const stall of this.stalls) {
      const finding = stall.update(q, this.context.sent.position, eventT);
      if (finding) this.note(finding);
    }
  }

  private trip(finding: Finding): void {
    if (this.causes.has(finding.code)) return;
    this.causes.add(finding.code);
    this.send({ type: "trip", finding });
  }

  private clear(code: ReasonCode): void {
    if (this.causes.size === 0 || !this.causes.delete(code)) return;
    if (this.causes.size === 0) this.send({ type: "inputs.clear" });
  }
}
