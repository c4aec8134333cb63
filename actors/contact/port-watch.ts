import type { AnyMachineSnapshot } from "xstate";
import type { ContactState } from "../../machines/contact.ts";
import type { EnergyEvent, EnergyVerdict } from "../../machines/energy.ts";
import type { Finding } from "../../machines/reasons.ts";
import type { Lease } from "../../machines/signals.ts";
import type { ContactSettings } from "../cell/contact.ts";
import { brief, copyOf, distanceBetween } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import type { ContactController } from "./controller.ts";
import { EnergyAccount } from "./energy-account.ts";
import { forceLimitN } from "./force-limit.ts";

/** By default, the energy allowed is the force limit's work over this length. */
const ALLOWED_TRAVEL_M = 0.0001;
/** What the servos and links may hold is its work over this one. */
const GIVE_M = 0.001;

/** Joins the energy account to its chart, and publishes the `contact` topic. */
export class PortWatch {
  private readonly account: EnergyAccount;
  private readonly allowedJ: number;
  /** What was unexplained when the damping rose, less what has faded since. */
  private dampedAtJ = 0;
  /** Of the last compliant lease. It is kept through the retreat. */
  private verdict: EnergyVerdict = "PASSIVE";
  /** From a compliant lease until a stiff one that is no retreat. */
  private followsContact = false;

  constructor(
    private readonly context: OwnerContext,
    private readonly settings: ContactSettings,
    private readonly controller: ContactController,
  ) {
    this.allowedJ =
      settings.monitor.maxUnexplainedJ ?? ALLOWED_TRAVEL_M * forceLimitN(settings, context.skill);
    this.account = new EnergyAccount(
      controller.wrench,
      1000 * context.limits.periodS,
      GIVE_M * settings.maxForceN,
      settings.touch.forceN,
    );
  }

  /** At the grant of any lease. */
  begin({ mode, holder }: Lease): void {
    this.followsContact = mode !== "position" || (this.followsContact && holder === "fallback");
    if (mode === "position") return;
    this.account.open();
    this.obey("PASSIVE");
  }

  /** Call on each tick of a compliant lease. */
  sense(state: StatePacket): void {
    const event = this.judge(state);
    if (!event) return;
    this.context.bus.event$.next({ chart: "energy", event });
    this.obey((this.context.snapshotOf("energy") as { value: EnergyVerdict }).value);
  }

  /** After the command has gone out. Without a lease, the arm is stopping or retreating. */
  publish(state: ContactState, lease: Lease | null, { tool }: StatePacket): void {
    const { bus } = this.context;
    if (!this.followsContact) return;
    if (state === "IDLE" && !this.isRetreating()) this.followsContact = false;
    const { wrench, monitor, law, demand } = this.controller;
    bus.contact$.next({
      source: "contact",
      seq: bus.nextSeq(),
      cycle: bus.cycle,
      epoch: bus.epoch,
      t: bus.nowMs,
      eventT: bus.nowMs,
      valid: true,
      state,
      mode: lease?.mode ?? "position",
      raw: copyOf(wrench.raw),
      filtered: copyOf(wrench.value),
      sampleAgeMs: wrench.sampledAtMs === -Infinity ? null : bus.nowMs - wrench.sampledAtMs,
      saturated: lease !== null && monitor.saturated,
      errorM: lease && monitor.stepped ? distanceBetween(tool, law.referenceM) : 0,
      portJ: this.account.portJ,
      storedJ: lease ? law.storedJ : 0,
      unexplainedJ: this.account.unexplainedJ,
      verdict: this.verdict,
      dampingScale: demand.dampingScale,
    });
  }

  private isRetreating(): boolean {
    return (this.context.snapshotOf("fallback") as AnyMachineSnapshot).hasTag("retreating");
  }

  private obey(verdict: EnergyVerdict): void {
    this.verdict = verdict;
    const damps = verdict === "DAMPING" || verdict === "ACTIVE";
    this.controller.demand.dampingScale = damps ? this.settings.monitor.dampingScale : 1;
  }

  private judge({ t, eventT }: StatePacket): EnergyEvent | null {
    const { account, allowedJ, verdict } = this;
    const { monitor, law } = this.controller;
    const isKnown = t - eventT <= this.settings.wrench.maxAgeMs && !monitor.sensorFault(t);
    if (!isKnown || !account.book(monitor.travel.step, law))
      return verdict === "PASSIVE" ? { type: "account.broken" } : null;
    if (verdict !== "DAMPING") {
      this.dampedAtJ = account.unexplainedJ;
      return account.unexplainedJ > allowedJ ? { type: "energy.gained" } : null;
    }
    this.dampedAtJ = Math.min(this.dampedAtJ, account.unexplainedJ);
    const gainedJ = account.unexplainedJ - this.dampedAtJ;
    return gainedJ > allowedJ ? { type: "energy.persisted", finding: this.findingOf(gainedJ) } : null;
  }

  private findingOf(value: number): Finding {
    const bound = this.allowedJ;
    const message = `wrench: ${brief(value)} J more are unexplained since the damping rose, the limit is ${brief(bound)}.`;
    return { code: "UNEXPLAINED_ENERGY", subject: "wrench", value, bound, message };
  }
}
