import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { ContactSettings } from "../cell/contact.ts";
import { Streak } from "./streak.ts";
import type { Wrench } from "./wrench.ts";

function overBound(code: ReasonCode, what: string, value: number, bound: number, unit: string): Finding {
  const message = `wrench: ${what} ${value.toFixed(1)} ${unit}, the limit is ${bound}.`;
  return { code, subject: "wrench", value, bound, message };
}

/** Judges the wrench, whatever the controller makes of it. */
export class WrenchMonitor {
  private readonly maxForceN: number;
  private readonly pull: Streak;

  constructor(
    private readonly settings: ContactSettings,
    skillMaxForceN: number | undefined,
    private readonly wrench: Wrench,
  ) {
    this.maxForceN = Math.min(settings.maxForceN, skillMaxForceN ?? Infinity);
    this.pull = new Streak(settings.touch.confirmMs);
  }

  get insideEnvelope(): boolean {
    return this.wrench.forceN <= this.maxForceN && this.wrench.torqueNm <= this.settings.maxTorqueNm;
  }

  reset(): void {
    this.pull.reset();
  }

  /** Call on each tick of a compliant lease. */
  anomaly(nowMs: number, withdrawing: boolean): Finding | null {
    const { wrench, settings } = this;
    if (!wrench.isFresh(nowMs)) return this.staleness(nowMs);
    if (!this.insideEnvelope) {
      return wrench.forceN > this.maxForceN
        ? overBound("FORCE_LIMIT", "the force is", wrench.forceN, this.maxForceN, "N")
        : overBound("FORCE_LIMIT", "the torque is", wrench.torqueNm, settings.maxTorqueNm, "N·m");
    }
    // Only friction on the way out can pull a tool forwards.
    const pullN = -wrench.samplePushN;
    const pulled = pullN > settings.touch.forceN && !withdrawing;
    if (!wrench.advanced || !this.pull.add(pulled, wrench.sampledAtMs)) return null;
    return overBound("WRONG_NORMAL", "the tool is pulled forwards with", pullN, settings.touch.forceN, "N");
  }

  private staleness(nowMs: number): Finding {
    const ageMs = nowMs - this.wrench.sampledAtMs;
    const bound = this.settings.wrench.maxAgeMs;
    if (Number.isFinite(ageMs)) {
      return overBound("STALE_WRENCH", "no new sample for", ageMs, bound, "ms");
    }
    return { code: "STALE_WRENCH", subject: "wrench", bound, message: "wrench: the robot has given none." };
  }
}
